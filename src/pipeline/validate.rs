//! The rules between a condition's settings. Each setting's own range is stated on its field.

use itertools::Itertools;

use super::condition::{CameraSettings, Condition};
use super::error::ConditionError;
use super::filter::Input;
use super::gaze::Gaze;
use crate::files::{check_ranges, require_within};
use crate::prosthesis::{EncoderKind, ProsthesisError};
use crate::vision::{Scene, SettingError};

impl Condition {
    /// Finds the first setting that is out of its range, or that does not go with another.
    pub fn validate(&self) -> Result<(), ConditionError> {
        if self.name.trim().is_empty() {
            return Err(ConditionError::NoName);
        }
        check_ranges(self).map_err(ConditionError::OutOfRange)?;
        let within_camera_deg = Self::NARROWEST_CROP_DEG.into()..=self.camera.field_deg.into();
        require_within("crop_deg", self.crop_deg.into(), within_camera_deg)
            .map_err(ConditionError::OutOfRange)?;
        if let Some(faults) = self.camera.faults()
            && faults.max_range_m <= faults.min_range_m
        {
            return Err(ConditionError::from(SettingError::NotAbove {
                key: "max_range_m",
                found: faults.max_range_m,
                other_key: "min_range_m",
                other: faults.min_range_m,
            }));
        }

        self.check_filters()?;
        let moves_implant = self.gaze != Gaze::Fixed && !self.filters_take(Input::GazeDeg);
        let follows_eye = moves_implant || self.periphery.is_some();
        if follows_eye && !self.has_true_geometry() {
            return Err(ConditionError::NeedsTrueGeometry);
        }
        if let Some(prosthesis) = &self.prosthesis {
            prosthesis.validate().map_err(ProsthesisError::Setting)?;
            if prosthesis.encoder == Some(EncoderKind::Sparse) && self.scene != Scene::Camera {
                return Err(ConditionError::SparseNeedsCamera);
            }
        }
        if !self.uses_camera() {
            return self.require_no_camera_settings();
        }
        if self.retina && !self.scene.needs().colour {
            return Err(ConditionError::UnusedRetina);
        }
        Ok(self.scene.check()?)
    }

    fn check_filters(&self) -> Result<(), ConditionError> {
        if self.has_encoding_filter() && self.filters.is_empty() {
            return Err(ConditionError::NoFilter);
        }
        for filter in &self.filters {
            let has_python_keys = filter.call.is_some() || !filter.settings.is_empty();
            let problem = if has_python_keys && !filter.is_python() {
                "call and settings have no effect on a network; unset them"
            } else if filter.takes(Input::ElectrodesUm) && self.prosthesis.is_none() {
                "electrodes_um needs a prosthesis"
            } else if !filter.inputs.iter().all_unique() {
                "an input is listed twice"
            } else {
                continue;
            };
            return Err(ConditionError::Filter { file: filter.file.clone(), problem });
        }
        Ok(())
    }

    /// A setting that has no effect must not look as if it had.
    fn require_no_camera_settings(&self) -> Result<(), ConditionError> {
        let keys = [
            ("prosthesis", self.prosthesis.is_some()),
            ("filters", !self.filters.is_empty()),
            ("camera", self.camera != CameraSettings::default()),
            ("crop_deg", self.crop_deg != Self::default_crop_deg()),
            ("retina", self.retina),
            ("crop_centred", self.crop_centred),
            ("zoom", self.zoom != Self::default_zoom()),
            ("update_rate_hz", self.update_rate_hz != Self::default_update_rate_hz()),
            ("display_delay_ms", self.display_delay_ms != Self::default_display_delay_ms()),
        ];
        match keys.into_iter().find(|&(_, is_set)| is_set) {
            Some((key, _)) => Err(ConditionError::UnusedKey { key }),
            None => Ok(()),
        }
    }
}
