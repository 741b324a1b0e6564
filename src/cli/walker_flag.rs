//! `--walker`: a word, or a folder of learned participants.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, TypedValueParser};

use super::flags::one_of;
use crate::files::FileError;
use crate::lab::headless::Learned;
use crate::lab::record::Walker;

#[derive(Clone)]
pub enum WalkerFlag {
    Word(Walker),
    Folder(PathBuf),
}

impl WalkerFlag {
    pub fn kind(&self) -> Walker {
        match self {
            Self::Word(walker) => *walker,
            Self::Folder(_) => Walker::Learned,
        }
    }

    /// The learned participants, if such are to walk.
    pub fn learned(&self) -> Result<Option<Learned>, FileError> {
        match self {
            Self::Word(Walker::Learned) => Learned::shipped().map(Some),
            Self::Word(_) => Ok(None),
            Self::Folder(folder) => Learned::read(folder).map(Some),
        }
    }
}

/// A word wins over a folder of its name, so that it means the same wherever it is typed.
#[derive(Clone)]
pub struct WalkerParser;

impl TypedValueParser for WalkerParser {
    type Value = WalkerFlag;

    fn parse_ref(
        &self,
        command: &clap::Command,
        flag: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<WalkerFlag, clap::Error> {
        match one_of::<Walker>().parse_ref(command, flag, value) {
            Err(_) if Path::new(value).is_dir() => Ok(WalkerFlag::Folder(value.into())),
            word => word.map(WalkerFlag::Word),
        }
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        let words = Vec::from_iter(one_of::<Walker>().possible_values()?);
        Some(Box::new(words.into_iter()))
    }
}
