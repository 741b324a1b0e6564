//! What a study must satisfy, by itself and with its files.

use super::questionnaire::require_readable;
use super::resolve::{DETAILS, Materials, OWN_FORMS};
use super::schema::{MARGIN, Margins, Occasion, Shared, Study};
use crate::files::{require_unique, require_within, suggestion};
use crate::pipeline::{self, Condition};

impl Study {
    pub(super) fn validate(&self) -> Result<(), String> {
        require_unique("studies", [self.name.clone()])?;
        self.recognition
            .iter()
            .try_for_each(super::Recognition::validate)
            .map_err(|problem| format!("recognition: {problem}"))?;
        if !self.has_walks()
            && (self.breaks.is_some()
                || self.questionnaires.iter().any(|asked| asked.after != Occasion::AllTrials))
        {
            return Err(
                "without walks there are no breaks, and questionnaires come after \"all_trials\""
                    .into(),
            );
        }
        if self.recognition.is_some() && self.use_dominant_eye {
            return Err("recognition's percepts are made before the dominant eye is asked; unset use_dominant_eye".into());
        }
        let least = f64::from(self.has_walks());
        for (key, count, range) in [
            ("the number of conditions", self.conditions.len(), least..=12.0),
            ("the number of baseline conditions", self.baseline.len(), 0.0..=12.0),
            ("the number of scenarios", self.scenarios.len(), least..=24.0),
            ("repetitions", self.repetitions as usize, 1.0..=20.0),
            ("the number of practice walks", self.practice.len(), 0.0..=20.0),
            ("the number of questionnaires", self.questionnaires.len(), 0.0..=20.0),
            ("the number of instructions", self.instructions.len(), 0.0..=20.0),
        ] {
            require_within(key, count as f64, range)?;
        }
        require_unique("conditions", self.baseline.iter().chain(&self.conditions).cloned())?;
        require_unique("scenarios", self.scenarios.iter().cloned())?;
        require_unique("details", self.details.iter().cloned())?;
        let asked = self.questionnaires.iter().map(|asked| asked.questionnaire.as_str());
        require_unique(
            "questionnaires",
            asked.chain([self.screening.as_str(), DETAILS]).map(String::from),
        )?;
        self.settings.validate().map_err(|problem| format!("settings.{problem}"))?;
        require_within(
            "display_delay_ms",
            self.display_delay_ms.unwrap_or(0.0),
            pipeline::DISPLAY_DELAY_MS,
        )?;
        if self.display_delay_ms.is_some() && self.varies.contains(&Shared::DisplayDelayMs) {
            return Err("display_delay_ms holds the conditions to one delay, but varies lists it; remove one".into());
        }
        if let Some(breaks) = &self.breaks {
            require_within("breaks.every_trials", breaks.every_trials.into(), 1.0..=500.0)?;
            require_within("breaks.at_least_s", breaks.at_least_s, 0.0..=3600.0)?;
        }
        let Margins { collisions, completion_time_s, path_deviation_mean_m } =
            self.equivalence_margins;
        for margin in [collisions, completion_time_s, path_deviation_mean_m].into_iter().flatten() {
            require_within("a factor in equivalence_margins", margin, MARGIN)?;
        }
        if self.consent.trim().is_empty() {
            return Err("consent is empty; write what the participant agrees to".into());
        }
        if self.use_dominant_eye && !self.details.iter().any(|detail| detail == "dominant_eye") {
            return Err("use_dominant_eye needs \"dominant_eye\" among the details".into());
        }
        let mut texts = [("consent", &self.consent)]
            .into_iter()
            .chain(self.instructions.iter().map(|text| ("instructions", text)))
            .chain(
                self.condition_instructions.values().map(|text| ("condition_instructions", text)),
            )
            .chain(self.practice.iter().map(|walk| ("practice", &walk.instructions)));
        texts.try_for_each(|(key, text)| {
            require_readable(text).map_err(|problem| format!("{key}: {problem}"))
        })
    }
}

impl Materials {
    pub(super) fn validate(&self) -> Result<(), String> {
        let study = &self.study;
        let condition_names = || self.conditions.values().map(|condition| condition.name.as_str());
        require_unique("conditions", condition_names().map(String::from))?;
        require_unique("scenarios", self.scenarios.values().map(|scenario| scenario.name.clone()))?;
        let forms = self.questionnaires.values().map(|questionnaire| questionnaire.name.clone());
        require_unique(
            "questionnaires or steps of the visit",
            forms.chain(OWN_FORMS.map(String::from)).chain([super::recognition::FORM.into()]),
        )?;
        require_among(
            "condition_instructions",
            study.condition_instructions.keys(),
            &condition_names().collect::<Vec<_>>(),
        )?;
        let details: Vec<_> =
            self.questionnaires[DETAILS].items.iter().map(|item| item.name.as_str()).collect();
        require_among("details", study.details.iter(), &details)?;
        let mut asked =
            study.questionnaires.iter().map(|asked| &self.questionnaires[&asked.questionnaire]);
        if let Some(form) =
            asked.find(|form| form.items.iter().any(|item| !item.excludes.is_empty()))
        {
            return Err(format!("{:?} has excludes, which only the screening can have", form.name));
        }
        let mut still = study
            .recognition
            .iter()
            .flat_map(|recognition| &recognition.conditions)
            .map(|name| &self.conditions[name]);
        if let Some(condition) = still.find(|condition| {
            condition.gaze != pipeline::Gaze::Fixed
                || condition.changes_in_time()
                || condition.needs_truth()
                || matches!(condition.scene, pipeline::Scene::Guided(_))
        }) {
            return Err(format!(
                "recognition shows still photographs, so {:?} cannot change in time, follow a gaze, use the truth, or guide",
                condition.name
            ));
        }
        let mut looked_at =
            study.recognition.iter().map(|recognition| recognition.conditions.iter());
        looked_at.try_for_each(|names| self.require_shared_settings(names))?;
        self.require_shared_settings(study.baseline.iter().chain(&study.conditions))
    }

    /// A difference in rate or delay would be confounded with the difference under study.
    fn require_shared_settings<'a>(
        &self,
        names: impl Iterator<Item = &'a String>,
    ) -> Result<(), String> {
        let compared = names.map(|name| &self.conditions[name]);
        let compared: Vec<_> = compared.filter(|condition| condition.uses_camera()).collect();
        let crop =
            |condition: &Condition| (condition.crop_deg, condition.crop_centred, condition.zoom);
        // The default encoder follows from other keys, so it can differ unnoticed.
        let encoder = |condition: &Condition| {
            condition.prosthesis.as_ref().map(|prosthesis| prosthesis.encoder())
        };
        for [first, second] in itertools::Itertools::array_combinations(compared.iter()) {
            let is_same_scene = std::mem::discriminant(&first.scene)
                == std::mem::discriminant(&second.scene)
                && !matches!(first.scene, pipeline::Scene::Priority(_));
            let encoders = encoder(first).zip(encoder(second)).filter(|_| is_same_scene);
            for (shared, key, is_same) in [
                (Shared::Camera, "camera", first.camera == second.camera),
                (
                    Shared::Encoder,
                    "encoder",
                    encoders.is_none_or(|(first, second)| first == second),
                ),
                (Shared::CropDeg, "crop_deg", crop(first) == crop(second)),
                (
                    Shared::UpdateRateHz,
                    "update_rate_hz",
                    first.update_rate_hz == second.update_rate_hz,
                ),
                (
                    Shared::DisplayDelayMs,
                    "display_delay_ms",
                    first.display_delay_ms == second.display_delay_ms,
                ),
            ] {
                if !is_same && !self.study.varies.contains(&shared) {
                    let (first, second) = (&first.name, &second.name);
                    let also =
                        if shared == Shared::CropDeg { ", crop_centred or zoom" } else { "" };
                    return Err(format!(
                        "{first:?} and {second:?} differ in {key}{also}; make them agree, or add \"varies\": [\"{key}\"]"
                    ));
                }
            }
        }
        Ok(())
    }
}

fn require_among<'a>(
    key: &str,
    mut found: impl Iterator<Item = &'a String>,
    known: &[&str],
) -> Result<(), String> {
    found.find(|name| !known.contains(&name.as_str())).map_or(Ok(()), |name| {
        Err(format!(
            "{key} has {name:?}; use one of {}{}",
            known.join(", "),
            suggestion(name, known.iter().copied())
        ))
    })
}
