//! Between the visual field, in degrees with +y up, and the retina, in microns with +y seen downward.

use glam::DVec2;
use schemars::JsonSchema;
use serde::Deserialize;

/// A published map of the retina. Both maps keep the direction from the centre, and change only the radius.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Retinotopy {
    /// Watson (2014).
    #[default]
    Watson,
    /// Curcio et al. (1990): 280 um a degree.
    Curcio,
}

impl Retinotopy {
    /// Where on the retina a place in the visual field falls.
    pub fn to_um(self, field_deg: DVec2) -> DVec2 {
        let deg = field_deg.length();
        let um_per_deg = match self {
            Self::Watson => 268.0 + 0.3427 * deg - 8.3309e-3 * deg.powi(2),
            Self::Curcio => 280.0,
        };
        field_deg.with_y(-field_deg.y) * um_per_deg
    }

    /// Where in the visual field a place on the retina is seen, by the published formula. Watson's
    /// is a fit of its own, up to 4% off the inverse of [`Self::to_um`].
    pub fn to_deg(self, retina_um: DVec2) -> DVec2 {
        let mm = retina_um.length() / 1000.0;
        let deg_per_mm = match self {
            Self::Watson => 3.556 + 0.05993 * mm - 0.007358 * mm.powi(2) + 3.027e-4 * mm.powi(3),
            Self::Curcio => 1.0 / 0.28,
        };
        retina_um.with_y(-retina_um.y) * deg_per_mm / 1000.0
    }

    /// The true inverse of [`Self::to_um`], within 60 degrees of the fovea.
    pub fn seen_at_deg(self, retina_um: DVec2) -> DVec2 {
        let mut field_deg = self.to_deg(retina_um);
        for _ in 0..6 {
            let reached_um = self.to_um(field_deg).length().max(f64::MIN_POSITIVE);
            field_deg = field_deg * retina_um.length() / reached_um;
        }
        field_deg
    }
}
