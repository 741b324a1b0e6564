//! Videos, through ffmpeg.

mod ffmpeg;
mod reader;
mod stream;
mod writer;

pub use reader::VideoReader;
pub use writer::VideoWriter;
