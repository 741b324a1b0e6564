//! The keywords of an enum, for menus and flags. They come from its JSON Schema, so that they are
//! written only once.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// One variant of an enum of bare keywords.
pub(crate) struct Choice<T> {
    pub value: T,
    /// The variant's name in files.
    pub word: String,
    /// The variant's doc comment, if it has one.
    pub description: Option<String>,
}

/// Every variant of an enum of bare keywords.
pub(crate) fn choices<T: JsonSchema + DeserializeOwned>() -> Vec<Choice<T>> {
    let schema = schemars::schema_for!(T).to_value();
    // A described variant is a `const` of its own. The others share one `enum`.
    let parts = schema["oneOf"].as_array().map_or(std::slice::from_ref(&schema), Vec::as_slice);
    let mut choices = Vec::new();
    for part in parts {
        if let Some(word) = part.get("const") {
            choices.push(choice(word, part["description"].as_str()));
        }
        for word in part["enum"].as_array().into_iter().flatten() {
            choices.push(choice(word, None));
        }
    }
    choices
}

fn choice<T: DeserializeOwned>(word: &Value, description: Option<&str>) -> Choice<T> {
    Choice {
        value: T::deserialize(word).expect("a schema lists the words that its type reads"),
        word: word.as_str().unwrap_or_default().into(),
        description: description.map(Into::into),
    }
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;

    #[test]
    fn choices_come_in_order_with_their_words_and_descriptions() {
        #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
        #[serde(rename_all = "snake_case")]
        enum Plain {
            ZebraCrossing,
            Kerb,
        }
        #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
        enum Described {
            /// The sun is up.
            Day,
            /// The sun is down.
            Night,
        }
        let [first, second] = &choices::<Plain>()[..] else { panic!("there are two") };
        assert_eq!(first.word, "zebra_crossing");
        assert_eq!(second.value, Plain::Kerb);
        let [day, night] = &choices::<Described>()[..] else { panic!("there are two") };
        assert_eq!(day.value, Described::Day);
        assert_eq!(night.description.as_deref(), Some("The sun is down."));
    }
}
