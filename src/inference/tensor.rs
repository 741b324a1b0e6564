//! What a network gives.

use itertools::Itertools;

use super::InferenceError;

/// One of a network's outputs.
#[derive(Debug, Clone, Copy)]
pub struct Tensor<'a> {
    /// The output's name in the network's file.
    pub name: &'a str,
    /// The length of each dimension.
    pub shape: &'a [i64],
    /// The values, with the last dimension running fastest.
    pub values: &'a [f32],
}

impl<'a> Tensor<'a> {
    /// The error for outputs that are not what is `expected`.
    pub fn mismatch(outputs: &[Self], expected: &str) -> InferenceError {
        let found = outputs.iter().map(|output| shape_in_words(output.shape)).join(" and ");
        InferenceError::Outputs { found, expected: expected.into() }
    }

    /// The values, unless one is NaN, which no later stage could notice.
    pub fn checked(self) -> Result<&'a [f32], InferenceError> {
        // Unlike `any`, a fold never stops early, and so it vectorises.
        let has_nan = self.values.iter().fold(false, |has_nan, value| has_nan | value.is_nan());
        if has_nan { Err(InferenceError::NotANumber) } else { Ok(self.values) }
    }
}

/// A shape as messages give it, such as `[1, 3, any, any]`.
pub(crate) fn shape_in_words(shape: &[i64]) -> String {
    let word = |&length: &i64| if length < 0 { "any".into() } else { length.to_string() };
    format!("[{}]", shape.iter().map(word).join(", "))
}
