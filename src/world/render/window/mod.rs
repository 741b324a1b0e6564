//! Drawing the head-locked window, on a monitor or into a headset's layer.

use std::collections::HashMap;

use glam::{Mat4, Quat, UVec2, Vec2, Vec4};
use image::RgbaImage;

use super::device::begin_pass;
use super::pipelines::COLOUR;
use super::readback::Readback;
use super::{RenderError, Renderer};

/// How much of a monitor the window takes, which leaves room for the tick.
pub(crate) const MONITOR_SHARE: f32 = 0.8;

/// The width that the window and its tick take, in widths of the window. `window.wgsl` has it too.
pub(crate) const WITH_TICK: f32 = 1.22;

/// The part of a display that the participant's window covers, and the tick beside it.
#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
pub(crate) struct WindowArea {
    clip_from_window: Mat4,
    tick: Vec4,
}

impl WindowArea {
    /// A window on a monitor, with room for the tick inside a square of `side_px`.
    pub fn on_monitor(centre_px: Vec2, side_px: f32, monitor_px: Vec2) -> Self {
        Self::filling(centre_px, Vec2::splat(MONITOR_SHARE * side_px), monitor_px)
    }

    /// A window over the whole of a part of a monitor.
    pub fn filling(centre_px: Vec2, size_px: Vec2, monitor_px: Vec2) -> Self {
        let centre = (2.0 * centre_px / monitor_px - 1.0) * Vec2::new(1.0, -1.0);
        let scale = (size_px / monitor_px).extend(1.0);
        Self {
            clip_from_window: Mat4::from_scale_rotation_translation(
                scale,
                Quat::IDENTITY,
                centre.extend(0.5),
            ),
            tick: Vec4::ZERO,
        }
    }

    /// Adds the tick: at the top for a goal ahead, and at the bottom for one behind.
    pub fn with_tick(self, bearing_deg: Option<f32>) -> Self {
        let toward = bearing_deg.map_or(Vec2::ZERO, |deg| Vec2::from(deg.to_radians().sin_cos()));
        Self { tick: toward.extend(0.0).extend(0.0), ..self }
    }
}

/// The compiled forms of `window.wgsl`, one for each format of target.
pub(crate) struct WindowPass {
    renderer: Renderer,
    layout: wgpu::BindGroupLayout,
    sampler: wgpu::Sampler,
    pipelines: HashMap<wgpu::TextureFormat, wgpu::RenderPipeline>,
}

impl WindowPass {
    pub fn new(renderer: &Renderer) -> Self {
        Self {
            layout: renderer.pipelines.picture_layout.clone(),
            sampler: renderer.bilinear(None),
            pipelines: HashMap::new(),
            renderer: renderer.clone(),
        }
    }

    /// Copies a picture to the graphics device.
    pub fn upload(&self, picture: &RgbaImage) -> wgpu::TextureView {
        self.renderer.upload(std::slice::from_ref(picture))
    }

    /// The window on black, as a picture.
    pub fn photograph(
        &mut self,
        picture: &RgbaImage,
        area: &WindowArea,
        size_px: UVec2,
    ) -> Result<RgbaImage, RenderError> {
        let target = self.renderer.texture(size_px, COLOUR);
        let picture = self.upload(picture);
        let mut encoder = self.renderer.device.create_command_encoder(&Default::default());
        self.draw_on_black(&mut encoder, &target, &picture, area);
        let pixels = Readback::queue(&self.renderer.device, &mut encoder, &target);
        self.renderer.queue.submit([encoder.finish()]);
        Ok(RgbaImage::from_raw(size_px.x, size_px.y, pixels.wait()?).expect("it has this size"))
    }

    /// Clears a target, and draws the window on it.
    pub fn draw_on_black(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
        picture: &wgpu::TextureView,
        area: &WindowArea,
    ) {
        let mut pass = begin_pass(encoder, Some(target), None);
        self.draw(&mut pass, target.texture().format(), picture, area);
    }

    /// Draws the window into a pass whose target has this format.
    pub fn draw(
        &mut self,
        pass: &mut wgpu::RenderPass,
        format: wgpu::TextureFormat,
        picture: &wgpu::TextureView,
        area: &WindowArea,
    ) {
        let device = &self.renderer.device;
        let pipeline =
            self.pipelines.entry(format).or_insert_with(|| compile(device, &self.layout, format));
        pass.set_pipeline(pipeline);
        let resources = [
            wgpu::BindingResource::TextureView(picture),
            wgpu::BindingResource::Sampler(&self.sampler),
        ];
        pass.set_bind_group(0, &self.renderer.bind(&self.layout, area, &resources), &[]);
        pass.draw(0..4, 0..1);
    }
}

fn compile(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    format: wgpu::TextureFormat,
) -> wgpu::RenderPipeline {
    let module =
        &device.create_shader_module(wgpu::include_wgsl!("../../../../assets/shaders/window.wgsl"));
    let layout = wgpu::PipelineLayoutDescriptor {
        bind_group_layouts: &[Some(layout)],
        ..Default::default()
    };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: Some("window"),
        layout: Some(&device.create_pipeline_layout(&layout)),
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(format.into())],
        }),
        primitive: wgpu::PrimitiveState {
            topology: wgpu::PrimitiveTopology::TriangleStrip,
            ..Default::default()
        },
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    })
}

#[cfg(test)]
mod tests;
