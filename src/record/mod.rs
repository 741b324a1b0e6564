//! What a trial leaves on disk, and the metrics that summarise it.

mod folder;
mod manifest;
mod metrics;
mod participant;
mod recorder;
mod recording;
mod rows;

pub(crate) use folder::is_same_folder;
pub use folder::{INDEX, Placement, Results};
pub use manifest::{Equipment, Manifest, Settings, Slot, WIDEST_WINDOW_DEG, Walker};
pub use metrics::{Deviation, Odometer, Timings};
pub use participant::ParticipantId;
pub use recorder::Recorder;
pub use recording::Recording;
pub(crate) use recording::read_rows;
pub use rows::{Event, EventKind, FrameRow, Outcome, Sample, Summary};
