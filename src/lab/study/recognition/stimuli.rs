//! The percepts that a participant is shown. They are made before the visit, and kept with its results.

use std::collections::HashMap;
use std::path::PathBuf;

use image::{DynamicImage, RgbaImage};
use itertools::Itertools;

use super::super::Visit;
use super::Showing;
use crate::files::{read_picture, save_picture, sha256_hex, typed_path};
use crate::pipeline::photo::{
    AFTER_S, ClassMap, Companions, Lens, Needs, PhotoReader, Presentation,
};

impl Visit {
    fn showings(&self) -> Vec<Showing<'_>> {
        let study = self.protocol.study();
        study
            .recognition
            .iter()
            .flat_map(|recognition| recognition.order(study.seed, self.slot()))
            .collect()
    }

    /// Participants share a percept unless their implants differ.
    fn stimulus_path(&self, shown: &Showing) -> PathBuf {
        let materials = &self.protocol.materials;
        let (condition, picture) = (
            &materials.conditions[shown.condition],
            &materials.photo_files[&shown.stimulus.picture],
        );
        let is_personal =
            condition.prosthesis.as_ref().is_some_and(|prosthesis| prosthesis.is_personal());
        let owner = is_personal.then(|| self.participant().as_str());
        let name = sha256_hex(format!("{} {picture} {owner:?}", self.study_sha256).as_bytes());
        let way = materials
            .conditions
            .keys()
            .position(|name| name == shown.condition)
            .unwrap_or_default();
        self.results.path.join("_stimuli").join(format!("{name:.16}-{}.png", way + 1))
    }

    /// Makes those that are not there yet. `on_photo` hears how many photographs are done, of how many.
    pub fn prepare_stimuli(&self, on_photo: impl Fn(usize, usize)) -> anyhow::Result<()> {
        let (materials, in_study) =
            (&self.protocol.materials, |path: &String| self.protocol.folder.join(typed_path(path)));
        let missing = self
            .showings()
            .into_iter()
            .filter(|shown| !self.stimulus_path(shown).exists())
            .into_group_map_by(|shown| &shown.stimulus.picture);
        let names = missing.values().flatten().map(|shown| shown.condition).unique();
        let presentation = Presentation {
            viewer: materials.study.settings.viewer(self.participant(), 0),
            ..Default::default()
        };
        let mut lenses: HashMap<_, _> = names
            .clone()
            .map(|name| {
                Lens::new(&materials.conditions[name], &presentation).map(|lens| (name, lens))
            })
            .try_collect()?;
        let annotations = materials
            .study
            .recognition
            .as_ref()
            .and_then(|recognition| recognition.annotations.as_ref())
            .map(in_study);
        let recognition = materials.study.recognition.iter();
        let pairs = recognition.flat_map(|recognition| recognition.classes.clone()).collect();
        // What all of its conditions need, so that no percept depends on which others were missing.
        let all =
            materials.study.recognition.iter().flat_map(|recognition| &recognition.conditions);
        let reader = PhotoReader::new(
            &Companions { annotations, classes: ClassMap { pairs }, ..Default::default() },
            Needs::of(all.map(|name| &materials.conditions[name])),
        )?;
        reader.require_targets(names.map(|name| &materials.conditions[name]))?;
        for (done, (picture, showings)) in missing.iter().enumerate() {
            on_photo(done, missing.len());
            let photo = reader.read(&in_study(picture))?;
            for shown in showings {
                let percept = lenses
                    .get_mut(shown.condition)
                    .expect("each has a lens")
                    .still(&photo, AFTER_S)?;
                save_picture(&self.stimulus_path(shown), DynamicImage::from(percept).into_rgb8())?;
            }
        }
        Ok(())
    }

    /// The percept with this number, and the angle over which it is shown.
    pub fn stimulus(&self, number: usize) -> anyhow::Result<(RgbaImage, f32)> {
        let (shown, materials) = (self.showings()[number - 1], &self.protocol.materials);
        let width_deg =
            materials.conditions[shown.condition].shown_deg(materials.study.settings.window_deg);
        Ok((read_picture(&self.stimulus_path(&shown))?.into_rgba8(), width_deg))
    }
}
