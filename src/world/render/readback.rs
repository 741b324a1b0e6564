//! Copying a texture of four-byte pixels back from the graphics device.

use std::time::{Duration, Instant};

use super::RenderError;
use super::device::PATIENCE;

/// A copy that has been queued, and may not have arrived yet.
pub(super) struct Readback {
    device: wgpu::Device,
    buffer: wgpu::Buffer,
    row_bytes: usize,
    mapped: crossbeam_channel::Receiver<Result<(), wgpu::BufferAsyncError>>,
}

impl Readback {
    pub fn queue(
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        view: &wgpu::TextureView,
    ) -> Self {
        let texture = view.texture();
        let row_bytes = texture.width() as usize * 4;
        let stride = padded(row_bytes) as u32;
        let buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: u64::from(stride * texture.height()),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(stride), ..Default::default() };
        let destination = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        let (sender, mapped) = crossbeam_channel::bounded(1);
        encoder.map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |result| {
            drop(sender.send(result))
        });
        Self { device: device.clone(), buffer, row_bytes, mapped }
    }

    /// Waits for the pixels, row after row.
    pub fn wait<T: bytemuck::Pod>(self) -> Result<Vec<T>, RenderError> {
        let started = Instant::now();
        // A blocking poll holds a lock that the render loop needs in order to submit.
        let result = loop {
            self.device.poll(wgpu::PollType::Poll)?;
            if let Ok(result) = self.mapped.recv_timeout(Duration::from_micros(100)) {
                break result;
            }
            if started.elapsed() >= PATIENCE {
                return Err(RenderError::Stalled);
            }
        };
        result.map_err(RenderError::LostFrame)?;
        let bytes = self.buffer.get_mapped_range(..);
        let rows = bytes
            .chunks(padded(self.row_bytes))
            .map(|row| bytemuck::cast_slice(&row[..self.row_bytes]));
        Ok(rows.collect::<Vec<&[T]>>().concat())
    }
}

fn padded(row_bytes: usize) -> usize {
    row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize)
}
