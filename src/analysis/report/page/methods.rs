//! A methods section, from what the manifests recorded.

use itertools::Itertools;

use super::statistics;
use crate::analysis::report::words::{counted, listed, number};
use crate::analysis::stats::Description;
use crate::analysis::{Analysis, Dataset, Walk};
use crate::lab::record::{Manifest, Settings};
use crate::pipeline::Gaze;

/// The paragraphs.
pub(super) fn methods(data: &Dataset, analysis: &Analysis) -> Vec<String> {
    let walks = &data.walks;
    let apparatus = match walks.len() {
        0 => "The trials' folders are not beside the table, so the apparatus is not described."
            .into(),
        _ => apparatus(data, walks),
    };
    let conditions = data
        .conditions
        .iter()
        .filter_map(|name| walks.iter().find(|walk| walk.trial.condition == *name));
    let conditions = conditions.map(|walk| condition(&walk.manifest)).join(" ");
    let paragraphs = [
        participants(data),
        apparatus,
        conditions,
        statistics::of_findings(data, analysis),
        statistics::of_papers_methods(data, analysis),
    ];
    paragraphs.into_iter().filter(|paragraph| !paragraph.is_empty()).collect()
}

fn participants(data: &Dataset) -> String {
    let people = data
        .records
        .iter()
        .flat_map(|records| &records.people)
        .filter(|person| data.participants.contains(&person.id));
    let sexes = people.clone().filter_map(|person| person.sex.as_ref()).counts();
    let sexes = sexes.into_iter().sorted().map(|(sex, count)| format!("{count} {sex}"));
    let ages = Description::of(people.filter_map(|person| person.age));
    let details = sexes
        .chain(
            ages.map(|age| format!("aged {} to {}, mean {}", age.min, age.max, number(age.mean))),
        )
        .join(", ");
    format!(
        "{}{} walked under {}, on {}. {} counted, and {} left out.",
        counted(
            data.participants.len(),
            if data.simulated == Some(true) { "simulated participant" } else { "participant" }
        ),
        if details.is_empty() { details } else { format!(" ({details})") },
        listed(&data.conditions),
        if data.scenarios.len() > 6 {
            counted(data.scenarios.len(), "scenario")
        } else {
            format!("the scenarios {}", listed(&data.scenarios))
        },
        counted(data.trials.len(), "trial"),
        match data.excluded.len() {
            1 => "1 was".into(),
            count => format!("{count} were"),
        },
    )
}

/// Where the trials differ in something, every value is named.
fn apparatus(data: &Dataset, walks: &[Walk]) -> String {
    let each = |fact: &dyn Fn(&Manifest) -> String| {
        walks.iter().map(|walk| fact(&walk.manifest)).unique().join(" or ")
    };
    let setting = |fact: fn(&Settings) -> String| each(&|manifest| fact(&manifest.settings));
    let named = |cues: &[(bool, &str)]| {
        Some(listed(cues.iter().filter(|cue| cue.0).map(|cue| cue.1)))
            .filter(|cues| !cues.is_empty())
    };
    let dates = walks
        .iter()
        .map(|walk| walk.manifest.started_utc.strftime("%Y-%m-%d").to_string())
        .minmax()
        .into_option();
    format!(
        "Trials were recorded with phosnav {} ({}), {}, and drawn by {}.{} The street was seen through a head-locked window of {} \
         degrees before the {} eye, from a height of {} m. The top speed was {} m/s, and the time limit {} s. The goal's \
         bearing was shown by {}, and a collision by {}. The flash limiter was {}.{}",
        each(&|manifest| manifest.program_version.clone()),
        dates.map_or(String::new(), |(first, last)| [first, last].iter().dedup().join(" to ")),
        each(&|Manifest { equipment, .. }| match &equipment.headset {
            Some(headset) => format!("in a headset ({headset})"),
            None if equipment.headless => "without a display, in simulated time".into(),
            None => "on a monitor".into(),
        }),
        each(&|manifest| manifest.equipment.gpu.clone()),
        match data.simulated {
            Some(true) => format!(
                " The simulated walker was {}.",
                each(&|manifest| serde_json::json!(manifest.walker).to_string())
            ),
            _ => String::new(),
        },
        setting(|settings| settings.window_deg.to_string()),
        setting(|settings| format!("{:?}", settings.eye).to_lowercase()),
        setting(|settings| settings.eye_height_m.to_string()),
        setting(|settings| settings.speed_mps.to_string()),
        setting(|settings| settings.time_limit_s.to_string()),
        each(&|Manifest { settings, equipment, .. }| {
            named(&[
                (settings.goal_tick, "a tick at the window's rim"),
                (settings.goal_sound && equipment.audio.is_some(), "a sound"),
            ])
            .unwrap_or("nothing".into())
        }),
        each(&|Manifest { settings, equipment, .. }| {
            named(&[
                (settings.bump_sound && equipment.audio.is_some(), "a sound"),
                (settings.bump_pulse && equipment.headset.is_some(), "a pulse"),
            ])
            .unwrap_or("the halt alone".into())
        }),
        setting(|settings| if settings.flash_limiter { "on" } else { "off" }.into()),
        match data.trials.len() - walks.len() {
            0 => String::new(),
            count => format!(" This leaves out {} without a folder.", counted(count, "trial")),
        },
    )
}

fn condition(Manifest { condition, equipment, .. }: &Manifest) -> String {
    let mut facts = Vec::from_iter(
        Some(condition.description.trim().trim_end_matches('.').to_owned())
            .filter(|words| !words.is_empty()),
    );
    facts.extend(condition.uses_camera().then(|| {
        format!(
            "a crop of {} degrees at {} Hz, shown after {} ms",
            condition.crop_deg, condition.update_rate_hz, condition.display_delay_ms
        )
    }));
    let gaze = match &condition.gaze {
        Gaze::Fixed => None,
        Gaze::Live if equipment.headset.is_some() => {
            Some("gaze from the headset's eye tracker".into())
        }
        Gaze::Live => Some("gaze from the mouse".into()),
        Gaze::Recording(path) => Some(format!("gaze from the recording {path}")),
    };
    facts.extend(condition.crop_centred.then(|| "centred on the camera's axis".into()));
    facts.extend((condition.zoom != 1.0).then(|| format!("magnified {} times", condition.zoom)));
    facts.extend(condition.retina.then(|| "through a parvocellular retina filter".into()));
    facts.extend(gaze);
    facts.extend(condition.periphery.as_ref().map(|periphery| {
        format!("natural vision around a scotoma of {} degrees", periphery.scotoma_deg)
    }));
    facts.extend(condition.prosthesis.as_ref().map(ToString::to_string));
    facts.extend(equipment.networks.iter().map(|network| {
        format!(
            "the network {} (SHA-256 {:.12}, on {})",
            network.name, network.sha256, network.provider
        )
    }));
    format!("{}: {}.", condition.name, facts.join("; "))
}
