//! A program that takes the acuity test, by matching the percept against templates.
//!
//! It knows the symbol's size, and what each symbol of that size looks like at nine places. It does
//! not know the symbol's own place, which lies anywhere among those. It sees the percept through
//! white Gaussian noise, and answers with the nearest template, which under such noise is the
//! likeliest. It is told nothing about the electrodes.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use image::GrayImage;
use itertools::iproduct;
use jiff::Timestamp;
use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_distr::StandardNormal;

use super::chart::{Target, frames_of_a_glance};
use super::design::Acuity;
use super::optotype::Optotype;
use super::staircase::{Part, Shown, Staircase, percept_name};
use super::table::Presented;
use crate::files::save_picture;
use crate::frame::mean_of;
use crate::frame::seed::Rng;
use crate::lab::tasks::{Setup, Sitting, StimulusError};
use crate::pipeline::{Condition, PipelineError, Viewer};

/// The templates' places across and up, as shares of the jitter: the middles of its thirds.
const PLACES: [f64; 3] = [-1.0 / 3.0, 0.0, 1.0 / 3.0];

/// The simulated participant of the acuity task.
#[derive(Debug, Clone, Copy)]
pub struct IdealObserver {
    /// The standard deviation of the noise on each pixel of the percept, as a share of white.
    pub noise: f32,
}

impl Default for IdealObserver {
    fn default() -> Self {
        Self { noise: 0.1 }
    }
}

/// One presentation to the ideal observer.
pub struct Observation {
    /// What was shown and answered.
    pub row: Presented,
    /// The percept, before the noise.
    pub percept: GrayImage,
    shown: Shown,
}

impl IdealObserver {
    /// Runs a staircase with this number, under a condition that has passed
    /// [`Acuity::check_view`]. The observer needs no practice.
    pub fn observe(
        &self,
        design: &Acuity,
        number: usize,
        condition: &Condition,
        optotype: Optotype,
        viewer: &Viewer,
    ) -> Result<Vec<Observation>, PipelineError> {
        self.run(&Staircase::new(number, design, condition, optotype, viewer))
    }

    /// Runs a participant's staircases, and keeps their percepts. Returns the replies' items and
    /// values.
    pub(crate) fn sit(
        &self,
        design: &Acuity,
        setup: &Setup,
        sitting: &Sitting,
    ) -> Result<Vec<(String, String)>, StimulusError> {
        let mut replies = Vec::new();
        for staircase in design.staircases(setup, sitting) {
            let folder = staircase.folder(&setup.results.path);
            for Observation { row, percept, shown } in self.run(&staircase)? {
                save_picture(&folder.join(percept_name(row.presentation, row.logmar)), percept)?;
                let item = |part: Part| part.item(row.staircase, row.presentation);
                replies.push((item(Part::Shown), shown.to_reply()));
                replies.push((item(Part::Answer), row.answer.clone()));
            }
        }
        Ok(replies)
    }

    fn run(&self, staircase: &Staircase) -> Result<Vec<Observation>, PipelineError> {
        let Staircase { number, design, condition, viewer, layout, .. } = staircase;
        let mut pipeline = staircase.pipeline()?;
        let mut glance = |target: Target| {
            let count = frames_of_a_glance(condition).min(design.frames(condition));
            Ok(mean_of(&target.percepts(layout, condition, &mut pipeline, count)?))
        };
        let mut templates_by_size = HashMap::new();
        let mut posterior = staircase.prior();
        let mut observations = Vec::new();
        for presentation in 1..=design.presentations as usize {
            let logmar = posterior.next_logmar();
            let shown = Shown { is_simulated: true, ..staircase.draw(presentation, logmar) };
            let target = staircase.target(&shown);
            let templates = match templates_by_size.entry(logmar.to_bits()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => new.insert(Templates::new(staircase, target, &mut glance)?),
            };
            let percept = glance(target)?;
            let mut rng = staircase.rng("noise", presentation);
            let answer = templates.nearest(&percept, self.noise, &mut rng);
            posterior.update(logmar, answer == shown.symbol);
            let place = [*number, presentation];
            let now = Timestamp::now();
            let row = Presented::new(&viewer.participant, place, shown.clone(), answer, now);
            observations.push(Observation { row, percept, shown });
        }
        Ok(observations)
    }
}

/// The percepts of every symbol of one size, at each place.
struct Templates {
    /// The pixels in which the templates are not all alike. No other can change the answer.
    telling: Vec<usize>,
    /// Each template's symbol, and its levels in those pixels.
    levels: Vec<(&'static str, Vec<u8>)>,
}

impl Templates {
    /// The templates for targets of the size of this one.
    fn new(
        staircase: &Staircase,
        like: Target,
        mut glance: impl FnMut(Target) -> Result<GrayImage, PipelineError>,
    ) -> Result<Self, PipelineError> {
        let mut percepts = Vec::new();
        for (symbol, across, up) in iproduct!(staircase.optotype.symbols(), PLACES, PLACES) {
            let offset_deg = [across, up].map(|share| share * staircase.layout.jitter_deg);
            percepts.push((symbol, glance(Target { symbol, offset_deg, ..like })?));
        }
        let first = &percepts[0].1;
        let width = first.width() as usize;
        let mut telling = Vec::new();
        for start in (0..first.len()).step_by(width) {
            let row = start..start + width;
            let own = &first.as_raw()[row.clone()];
            let others = percepts.iter().map(|(_, percept)| &percept.as_raw()[row.clone()]);
            // Most rows are dark in all templates, and are passed over whole.
            let others = Vec::from_iter(others.filter(|&other| other != own));
            let differs = |&x: &usize| others.iter().any(|other| other[x] != own[x]);
            telling.extend((0..width).filter(differs).map(|x| start + x));
        }
        let levels = percepts.iter().map(|(symbol, percept)| (*symbol, pick(percept, &telling)));
        Ok(Self { levels: levels.collect(), telling })
    }

    /// The symbol whose template is nearest to the noisy percept. A tie is a guess.
    fn nearest(&self, percept: &GrayImage, noise: f32, rng: &mut Rng) -> &'static str {
        let noisy = |level: u8| {
            f64::from(level) + f64::from(255.0 * noise) * rng.sample::<f64, _>(StandardNormal)
        };
        let seen = Vec::from_iter(pick(percept, &self.telling).into_iter().map(noisy));
        let distance = |levels: &[u8]| -> f64 {
            seen.iter().zip(levels).map(|(seen, &level)| (seen - f64::from(level)).powi(2)).sum()
        };
        let distances = self.levels.iter().map(|(symbol, levels)| (*symbol, distance(levels)));
        let distances = Vec::from_iter(distances);
        let least = distances.iter().fold(f64::INFINITY, |least, each| least.min(each.1));
        let nearest = Vec::from_iter(distances.iter().filter(|each| each.1 == least));
        nearest.choose(rng).expect("one template is the nearest").0
    }
}

fn pick(percept: &GrayImage, pixels: &[usize]) -> Vec<u8> {
    pixels.iter().map(|&pixel| percept.as_raw()[pixel]).collect()
}
