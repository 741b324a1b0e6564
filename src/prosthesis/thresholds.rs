//! How the electrodes of one participant's implant differ: some are dull, and some are dead.

use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::StandardNormal;

use super::ProsthesisSettings;

/// No amplitude is above this threshold.
const DEAD: f32 = 1.0;

/// The amplitude at which each electrode's phosphene begins.
pub(super) struct Thresholds(Vec<f32>);

impl Thresholds {
    pub fn new(settings: &ProsthesisSettings, electrodes: usize, participant: &str) -> Self {
        let z_scores = settings.rng("thresholds", participant).sample_iter(StandardNormal);
        let threshold = |z: f32| (settings.threshold + settings.threshold_sd * z).clamp(0.0, 1.0);
        let mut thresholds = Vec::from_iter(z_scores.take(electrodes).map(threshold));
        // One order for all rates, so that a higher rate only adds to the dead.
        let mut order = Vec::from_iter(0..electrodes);
        order.shuffle(&mut settings.rng("dropout", participant));
        let dead_count = (settings.dropout * electrodes as f32).round() as usize;
        for &dead in &order[..dead_count] {
            thresholds[dead] = DEAD;
        }
        Self(thresholds)
    }

    /// How far each amplitude is above its threshold, from 0 to 1.
    pub fn drive(&self, amplitudes: &[f32]) -> Vec<f32> {
        let above = |(amplitude, threshold): (&f32, &f32)| {
            if amplitude > threshold { (amplitude - threshold) / (1.0 - threshold) } else { 0.0 }
        };
        amplitudes.iter().zip(&self.0).map(above).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn dead(dropout: f32, participant: &str) -> Vec<usize> {
        let settings = ProsthesisSettings { dropout, ..ProsthesisSettings::default() };
        let drive = Thresholds::new(&settings, 378, participant).drive(&[1.0; 378]);
        (0..378).filter(|&index| drive[index] == 0.0).collect()
    }

    #[test]
    fn dropout_has_its_rate_and_is_fixed_for_a_participant() {
        let many = dead(0.3, "P01");
        assert_eq!(many.len(), 113);
        assert_eq!(many, dead(0.3, "P01"));
        assert_ne!(many, dead(0.3, "P02"));
        assert!(dead(0.1, "P01").iter().all(|index| many.contains(index)));
    }
}
