//! Keywords however they are capitalised or spaced: "Potted plant" is `potted_plant`.

use std::marker::PhantomData;

use serde::de::value::MapAccessDeserializer;
use serde::de::{DeserializeOwned, DeserializeSeed, Error, IntoDeserializer, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// A keyword as phosnav writes it.
pub fn plain_keyword(typed: &str) -> String {
    typed.trim().to_lowercase().replace([' ', '-'], "_")
}

/// Reads a keyword, or `{"keyword": settings}`. A bare one that has settings gets their defaults.
pub fn keyword<'de, D: Deserializer<'de>, T: DeserializeOwned>(
    deserializer: D,
) -> Result<T, D::Error> {
    deserializer.deserialize_any(Keyword(PhantomData))
}

/// Reads null, or else what [`keyword`] reads.
pub fn optional_keyword<'de, D: Deserializer<'de>, T: DeserializeOwned>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    #[derive(Deserialize)]
    #[serde(bound = "T: DeserializeOwned")]
    struct Given<T>(#[serde(deserialize_with = "keyword")] T);
    Ok(Option::<Given<T>>::deserialize(deserializer)?.map(|given| given.0))
}

struct Keyword<T>(PhantomData<T>);

impl<'de, T: DeserializeOwned> Visitor<'de> for Keyword<T> {
    type Value = T;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a word in quotation marks")
    }

    fn visit_str<E: Error>(self, typed: &str) -> Result<T, E> {
        let word = plain_keyword(typed);
        let bare: Result<T, E> = T::deserialize(word.as_str().into_deserializer());
        let with_defaults = || serde_json::from_value(serde_json::json!({word: {}}));
        bare.or_else(|error| with_defaults().map_err(|_| error))
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
        T::deserialize(MapAccessDeserializer::new(PlainKeys(map)))
    }
}

/// A map whose keys are respelt by [`plain_keyword`]. The values stream through, so that their errors keep their lines.
struct PlainKeys<A>(A);

impl<'de, A: MapAccess<'de>> MapAccess<'de> for PlainKeys<A> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(
        &mut self,
        seed: K,
    ) -> Result<Option<K::Value>, A::Error> {
        match self.0.next_key::<String>()? {
            Some(key) => seed.deserialize(plain_keyword(&key).into_deserializer()).map(Some),
            None => Ok(None),
        }
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, A::Error> {
        self.0.next_value_seed(seed)
    }
}
