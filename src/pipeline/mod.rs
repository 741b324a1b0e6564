//! Frame to percept. Trials, replay, `render` and `bench` all take this one path.
//!
//! ```
//! use phosnav::frame::Frame;
//! use phosnav::pipeline::{Condition, Pipeline, Viewer};
//!
//! let left_half = image::RgbaImage::from_fn(256, 256, |x, _| [255 * u8::from(x < 128); 4].into());
//! let mut pipeline = Pipeline::new(&Condition::load("direct")?, &Viewer::default())?;
//! let stages = pipeline.step(Frame::of_picture(left_half, 60.0))?;
//!
//! assert_eq!(stages.amplitudes.map(|amplitudes| amplitudes.len()), Some(378));
//! let percept = stages.percept.picture;
//! assert!(percept[(64, 128)].0[0] > 240 && percept[(192, 128)].0[0] == 0);
//! # Ok::<(), anyhow::Error>(())
//! ```

mod canvas;
mod capture;
mod condition;
mod error;
mod filter;
mod flash;
mod gaze;
pub mod live;
mod load;
mod needs;
pub mod photo;
mod projection;
mod sensor;
mod signs;
mod stages;
mod steps;
mod timing;
mod validate;
mod viewer;
mod worker;

pub(crate) use canvas::squared;
pub use capture::{Arrival, CaptureLoop, FrameSource, Progress};
pub use condition::{CameraSettings, Condition, Contents, DISPLAY_DELAY_MS, Periphery};
pub use error::{ConditionError, PipelineError};
pub use filter::{
    FAR_M, Filter, FilterError, Filtered, Input, Interpreter, Permit, Script, ScriptError,
    SeenObject, Value, label_names, permit_all_python,
};
pub use gaze::Gaze;
pub use load::{BUNDLED, PUBLISHED};
pub use sensor::{Faults, Sensor};
pub use stages::Stages;
pub use steps::Pipeline;
pub use timing::Shutter;
pub use viewer::Viewer;
pub use worker::{Capture, CaptureError};

pub use crate::vision::Scene;

#[cfg(test)]
mod tests;
