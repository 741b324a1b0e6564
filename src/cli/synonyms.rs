//! The flag by which one recognition answer counts as another.

#[derive(clap::Args)]
pub struct Synonyms {
    /// Count one recognition answer as another, such as auto=car. It can be repeated
    #[arg(long, value_name = "SAID=MEANT", value_parser = synonym)]
    pub same: Vec<(String, String)>,
}

fn synonym(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(said, meant)| (said.into(), meant.into()))
        .ok_or("write SAID=MEANT, as in auto=car")
}
