//! Networks that take a picture.

use glam::UVec2;
use image::{DynamicImage, GrayImage, ImageBuffer, Luma, Rgb, RgbImage};

use super::network::Refusal;
use super::tensor::shape_in_words;
use super::{InferenceError, Network, SMOOTH, Tensor, resized};

const MAX_SIDE_PX: i64 = 4096;
/// The length of a dimension that a network leaves open.
const OPEN: i64 = -1;
/// For each channel, the mean and standard deviation that leave its levels from 0 to 1.
const UNCHANGED: [[f32; 2]; 3] = [[0.0, 1.0]; 3];

/// A network's input that is a picture: grey or RGB planes of sRGB levels from 0 to 1.
pub(crate) struct PictureInput {
    pub channels: usize,
    fixed_width_px: Option<u32>,
    fixed_height_px: Option<u32>,
}

impl PictureInput {
    /// Refuses a shape that is not a picture's. `name` says whose it is.
    pub fn new(name: &str, shape: &[i64]) -> Result<Self, InferenceError> {
        let is_allowed = |side: i64| side == OPEN || is_side(side);
        match *shape {
            [1 | OPEN, channels @ (1 | 3), height, width]
                if is_allowed(height) && is_allowed(width) =>
            {
                Ok(Self {
                    channels: channels as usize,
                    fixed_width_px: width.try_into().ok(),
                    fixed_height_px: height.try_into().ok(),
                })
            }
            _ => Err(InferenceError::Input {
                name: name.into(),
                found: shape_in_words(shape),
                expected: format!("[1, 1 or 3, height, width], with sides of up to {MAX_SIDE_PX}"),
            }),
        }
    }

    /// The input's size, with `open_px` for the sides that it leaves open.
    pub fn size_px(&self, open_px: UVec2) -> UVec2 {
        let width_px = self.fixed_width_px.unwrap_or(open_px.x);
        let height_px = self.fixed_height_px.unwrap_or(open_px.y);
        UVec2::new(width_px, height_px)
    }

    /// The planes of a picture that is stretched to `size_px`.
    pub fn planes(
        &self,
        picture: &DynamicImage,
        size_px: UVec2,
    ) -> Result<Vec<f32>, InferenceError> {
        let mut planes = Vec::new();
        add_normalised(picture, size_px, &UNCHANGED[..self.channels], &mut planes)?;
        Ok(planes)
    }
}

/// A network whose only input is a picture.
pub struct PictureNetwork {
    /// The network that the pictures go through.
    pub network: Network,
    /// Each channel's mean and standard deviation, which are taken out of the input.
    pub normal: [[f32; 2]; 3],
    input: PictureInput,
    /// Kept between runs, to save allocating it.
    planes: Vec<f32>,
}

impl PictureNetwork {
    /// Refuses a network whose input does not have the shape of a picture.
    pub fn new(network: Network) -> Result<Self, InferenceError> {
        let name = &network.provenance.name;
        let inputs = network.inputs()?;
        let [(_, shape)] = inputs.as_slice() else {
            return Err(InferenceError::InputCount { name: name.clone(), count: inputs.len() });
        };
        let input = PictureInput::new(name, shape)?;
        Ok(Self { network, normal: UNCHANGED, input, planes: Vec::new() })
    }

    /// The size of the network's input, with `open_px` for the sides that it leaves open.
    pub fn size_px(&self, open_px: UVec2) -> UVec2 {
        self.input.size_px(open_px)
    }

    /// Stretches a picture to the network's size, runs the network, and lends its outputs to `read`.
    pub fn run<T, E: Into<Refusal>>(
        &mut self,
        picture: &DynamicImage,
        read: impl FnOnce(&[Tensor]) -> Result<T, E>,
    ) -> Result<T, InferenceError> {
        let size_px = self.size_px(UVec2::new(picture.width(), picture.height()));
        let channels = self.input.channels;
        self.planes.clear();
        add_normalised(picture, size_px, &self.normal[..channels], &mut self.planes)?;
        let shape = [1, channels, size_px.y as usize, size_px.x as usize];
        self.network.run(shape, &self.planes, read)
    }

    /// Runs a network whose output is one number for each place of the picture, at any size.
    pub fn map(
        &mut self,
        picture: &DynamicImage,
    ) -> Result<ImageBuffer<Luma<f32>, Vec<f32>>, InferenceError> {
        self.run(picture, read_map)
    }
}

fn is_side(length: i64) -> bool {
    (1..=MAX_SIDE_PX).contains(&length)
}

fn read_map(outputs: &[Tensor]) -> Result<ImageBuffer<Luma<f32>, Vec<f32>>, InferenceError> {
    let mismatch = || Tensor::mismatch(outputs, "one map, [1, 1, height, width]");
    let [output] = outputs else { return Err(mismatch()) };
    let ([1, height, width] | [1, 1, height, width]) = *output.shape else {
        return Err(mismatch());
    };
    if !is_side(height) || !is_side(width) {
        return Err(mismatch());
    }
    let values = output.checked()?.to_vec();
    Ok(ImageBuffer::from_raw(width as u32, height as u32, values)
        .expect("a tensor fills its shape"))
}

/// Reads the one output of a network that gives a grey or RGB picture of any size.
pub(crate) fn read_picture(outputs: &[Tensor]) -> Result<DynamicImage, InferenceError> {
    let mismatch = || Tensor::mismatch(outputs, "one picture, [1, 1 or 3, height, width]");
    let [output] = outputs else { return Err(mismatch()) };
    let [1, channels @ (1 | 3), height, width] = *output.shape else { return Err(mismatch()) };
    if !is_side(height) || !is_side(width) {
        return Err(mismatch());
    }
    let values = output.checked()?;
    let width = width as u32;
    let height = height as u32;
    let level = |channel: u32, x: u32, y: u32| {
        let index = (channel * height + y) * width + x;
        (values[index as usize] * 255.0).round() as u8
    };
    if channels == 1 {
        return Ok(GrayImage::from_fn(width, height, |x, y| Luma([level(0, x, y)])).into());
    }
    let colour = |x, y| Rgb([0, 1, 2].map(|channel| level(channel, x, y)));
    Ok(RgbImage::from_fn(width, height, colour).into())
}

/// Adds the red, green and blue planes of a picture that is stretched to `size_px`, from 0 to 1.
pub(crate) fn add_planes(
    picture: &DynamicImage,
    size_px: UVec2,
    planes: &mut Vec<f32>,
) -> Result<(), InferenceError> {
    add_normalised(picture, size_px, &UNCHANGED, planes)
}

/// Adds one plane for each mean and standard deviation in `normal`: grey for one, RGB for three.
fn add_normalised(
    picture: &DynamicImage,
    size_px: UVec2,
    normal: &[[f32; 2]],
    planes: &mut Vec<f32>,
) -> Result<(), InferenceError> {
    let picture = resized(picture, size_px, SMOOTH)?;
    let channels = normal.len();
    let levels = match channels {
        1 => picture.into_luma8().into_raw(),
        _ => picture.into_rgb8().into_raw(),
    };
    for (channel, [mean, sd]) in normal.iter().enumerate() {
        let plane = levels[channel..].iter().step_by(channels);
        planes.extend(plane.map(|&level| (f32::from(level) / 255.0 - mean) / sd));
    }
    Ok(())
}
