//! Enums that are a plain list of words.

/// Declares an enum of keywords. Their order is that of a ranker's embeddings.
macro_rules! keywords {
    ($(#[$doc:meta])* $name:ident: $($variant:ident),+) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        #[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(rename_all = "snake_case")]
        #[allow(missing_docs)]
        pub enum $name { $($variant),+ }
    };
}
pub(crate) use keywords;
