//! Networks that take a picture.

use anyhow::{bail, ensure};
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer};
use glam::UVec2;
use image::{DynamicImage, GrayImage, ImageBuffer, Luma, RgbImage};

use super::{Network, Tensor, spelt};

/// Bilinear, and without aliasing where it shrinks.
pub const SMOOTH: ResizeAlg = ResizeAlg::Convolution(FilterType::Bilinear);
const MAX_SIDE_PX: i64 = 4096;

/// A network whose input is one picture: grey or RGB planes of sRGB levels from 0 to 1.
pub struct PictureNetwork {
    /// The network.
    pub network: Network,
    channels: usize,
    /// The width and height that it insists on.
    fixed_px: [Option<u32>; 2],
    /// Each channel's mean and standard deviation, which are taken out of the input.
    pub normal: [[f32; 2]; 3],
    input: Vec<f32>,
}

impl PictureNetwork {
    /// Checks the shape of the network's input.
    pub fn new(network: Network) -> anyhow::Result<Self> {
        let shape = network.input_shape()?;
        let [
            1 | -1,
            channels @ (1 | 3),
            height @ (-1 | 1..=MAX_SIDE_PX),
            width @ (-1 | 1..=MAX_SIDE_PX),
        ] = *shape
        else {
            bail!(
                "{} takes {}; expected [1, 1 or 3, height, width], with sides of up to {MAX_SIDE_PX}",
                network.provenance.name,
                spelt(&shape)
            );
        };
        let fixed_px = [width, height].map(|side| side.try_into().ok());
        Ok(Self {
            network,
            channels: channels as usize,
            fixed_px,
            normal: [[0.0, 1.0]; 3],
            input: Vec::new(),
        })
    }

    /// The size of its input, with `open_px` for the sides that it leaves open.
    pub fn size_px(&self, open_px: UVec2) -> UVec2 {
        UVec2::new(self.fixed_px[0].unwrap_or(open_px.x), self.fixed_px[1].unwrap_or(open_px.y))
    }

    /// Stretches a picture to its size, runs it, and lends the outputs to `read`.
    pub fn run<T>(
        &mut self,
        picture: &DynamicImage,
        read: impl FnOnce(&[Tensor]) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let size_px = self.size_px(UVec2::new(picture.width(), picture.height()));
        self.input.clear();
        add_normalised(picture, size_px, &self.normal[..self.channels], &mut self.input)?;
        self.network.run(
            [1, self.channels, size_px.y as usize, size_px.x as usize],
            &self.input,
            read,
        )
    }

    /// Runs a network whose output is one number for each place of the picture, at any size.
    pub fn map(
        &mut self,
        picture: &DynamicImage,
    ) -> anyhow::Result<ImageBuffer<Luma<f32>, Vec<f32>>> {
        self.run(picture, |outputs| match *outputs {
            [
                output @ Tensor {
                    shape:
                        &([1, height @ 1..=MAX_SIDE_PX, width @ 1..=MAX_SIDE_PX]
                        | [1, 1, height @ 1..=MAX_SIDE_PX, width @ 1..=MAX_SIDE_PX]),
                    ..
                },
            ] => Ok(ImageBuffer::from_raw(width as u32, height as u32, output.checked()?.to_vec())
                .expect("it has this size")),
            _ => Err(Tensor::mismatch(outputs, "one map, [1, 1, height, width]")),
        })
    }

    /// Runs a network whose output is a picture of the same kind, of any size.
    pub fn filter(&mut self, picture: &DynamicImage) -> anyhow::Result<DynamicImage> {
        self.run(picture, |outputs| {
            let [
                output @ Tensor {
                    shape:
                        &[1, channels @ (1 | 3), height @ 1..=MAX_SIDE_PX, width @ 1..=MAX_SIDE_PX],
                    ..
                },
            ] = *outputs
            else {
                return Err(Tensor::mismatch(outputs, "one picture, [1, 1 or 3, height, width]"));
            };
            let (values, [width, height]) =
                (output.checked()?, [width, height].map(|side| side as u32));
            let level = |channel: u32, x, y| {
                (values[((channel * height + y) * width + x) as usize] * 255.0).round() as u8
            };
            Ok(match channels {
                1 => GrayImage::from_fn(width, height, |x, y| [level(0, x, y)].into()).into(),
                _ => RgbImage::from_fn(width, height, |x, y| {
                    [0, 1, 2].map(|channel| level(channel, x, y)).into()
                })
                .into(),
            })
        })
    }
}

/// Adds the red, green and blue planes of a picture that is stretched to `size_px`, from 0 to 1.
pub fn add_planes(
    picture: &DynamicImage,
    size_px: UVec2,
    planes: &mut Vec<f32>,
) -> anyhow::Result<()> {
    add_normalised(picture, size_px, &[[0.0, 1.0]; 3], planes)
}

fn add_normalised(
    picture: &DynamicImage,
    size_px: UVec2,
    normal: &[[f32; 2]],
    planes: &mut Vec<f32>,
) -> anyhow::Result<()> {
    let picture = resized(picture, size_px, SMOOTH)?;
    let levels = if normal.len() == 1 {
        picture.into_luma8().into_raw()
    } else {
        picture.into_rgb8().into_raw()
    };
    for (channel, [mean, sd]) in normal.iter().enumerate() {
        let plane = levels[channel..].iter().step_by(normal.len());
        planes.extend(plane.map(|&level| (f32::from(level) / 255.0 - mean) / sd));
    }
    Ok(())
}

/// An opaque picture at another size.
pub fn resized(
    picture: &DynamicImage,
    size_px: UVec2,
    method: ResizeAlg,
) -> anyhow::Result<DynamicImage> {
    ensure!(picture.width() > 0 && picture.height() > 0, "the picture is empty");
    let mut resized = DynamicImage::new(size_px.x, size_px.y, picture.color());
    Resizer::new().resize(
        picture,
        &mut resized,
        &ResizeOptions::new().resize_alg(method).use_alpha(false),
    )?;
    Ok(resized)
}
