//! Whether this machine can play sounds.

use std::sync::LazyLock;

use cpal::traits::{DeviceTrait, HostTrait};

/// The name of the device that sounds go to, if there is one that works.
pub fn name() -> Option<String> {
    static NAME: LazyLock<Option<String>> = LazyLock::new(|| {
        let device = cpal::default_host().default_output_device()?;
        device.default_output_config().ok()?;
        Some(device.description().ok()?.name().to_owned())
    });
    NAME.clone()
}
