//! The graphics device, and the buffers and textures that are made on it.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use wgpu::util::DeviceExt;

use super::RenderError;
use super::pipelines::{COLOUR, Pipelines};

/// A device that takes longer than this over one picture is taken to have hung.
pub(super) const PATIENCE: Duration = Duration::from_secs(60);

/// A graphics device that is ready to draw streets.
#[derive(Clone, bevy::prelude::Resource)]
pub struct Renderer {
    pub(super) device: wgpu::Device,
    pub(super) queue: wgpu::Queue,
    pub(super) adapter: wgpu::Adapter,
    #[cfg_attr(not(feature = "app"), expect(dead_code))]
    pub(super) instance: wgpu::Instance,
    pub(super) pipelines: Arc<Pipelines>,
    #[cfg(feature = "app")]
    pub(super) studios: Arc<super::realistic::Studios>,
    /// The first thing that went wrong in the realistic look. No later picture can be trusted.
    pub(super) fault: Arc<OnceLock<String>>,
}

impl Renderer {
    pub(crate) fn new(
        device: wgpu::Device,
        queue: wgpu::Queue,
        adapter: wgpu::Adapter,
        instance: wgpu::Instance,
    ) -> Self {
        Self {
            pipelines: Arc::new(Pipelines::new(&device)),
            device,
            queue,
            adapter,
            instance,
            #[cfg(feature = "app")]
            studios: Arc::default(),
            fault: Arc::default(),
        }
    }

    /// The best device of this machine, without a window.
    pub fn headless() -> Result<Self, RenderError> {
        let (instance, adapter) = best_adapter()?;
        // The realistic look uses these where they exist, as it does on a window's device.
        let helpful = wgpu::Features::DEPTH_CLIP_CONTROL
            | wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES;
        let wanted = wgpu::DeviceDescriptor {
            required_features: helpful & adapter.features(),
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = bevy::tasks::block_on(adapter.request_device(&wanted))?;
        Ok(Self::new(device, queue, adapter, instance))
    }

    /// The device and its driver, for the manifest.
    pub fn description(&self) -> String {
        let wgpu::AdapterInfo { name, backend, driver_info, .. } = self.adapter.get_info();
        format!("{name}, {backend}, {driver_info}")
    }

    /// Whether the CPU does the drawing.
    pub fn is_software(&self) -> bool {
        self.adapter.get_info().device_type == wgpu::DeviceType::Cpu
    }

    /// Fails if anything has gone wrong in drawing the realistic look.
    pub fn check(&self) -> Result<(), RenderError> {
        self.fault.get().map_or(Ok(()), |cause| Err(RenderError::Fault(cause.clone())))
    }

    /// Sends the device's errors to [`Self::check`]. Each new Bevy app takes them for itself.
    #[cfg(feature = "app")]
    pub(super) fn keep_faults(&self) {
        let fault = self.fault.clone();
        let note = move |cause: String| drop(fault.set(cause));
        let note_loss = note.clone();
        self.device.set_device_lost_callback(move |_, cause| note_loss(cause));
        self.device.on_uncaptured_error(Arc::new(move |error| note(error.to_string())));
    }

    /// Records some commands, and hands them to the device at once.
    pub(crate) fn submit<T>(&self, record: impl FnOnce(&mut wgpu::CommandEncoder) -> T) -> T {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let recorded = record(&mut encoder);
        self.queue.submit([encoder.finish()]);
        recorded
    }

    /// Sleeps until the device has done all that it was handed. Nobody else can submit meanwhile,
    /// so this is not for a live trial.
    pub(crate) fn finish(&self) -> Result<(), RenderError> {
        let patient = wgpu::PollType::Wait { submission_index: None, timeout: Some(PATIENCE) };
        self.device.poll(patient)?;
        self.check()
    }

    pub(super) fn buffer(&self, contents: &[u8], usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents,
            usage,
        })
    }

    /// Binds `uniform` at 0, and `others` from 1 on.
    pub(super) fn bind(
        &self,
        layout: &wgpu::BindGroupLayout,
        uniform: &impl bytemuck::Pod,
        others: &[wgpu::BindingResource],
    ) -> wgpu::BindGroup {
        let buffer = self.buffer(bytemuck::bytes_of(uniform), wgpu::BufferUsages::UNIFORM);
        let resources = [buffer.as_entire_binding()].into_iter().chain(others.iter().cloned());
        let entries: Vec<_> = (0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        self.device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout,
            entries: &entries,
        })
    }

    pub(super) fn bilinear(&self, compare: Option<wgpu::CompareFunction>) -> wgpu::Sampler {
        self.device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare,
            ..Default::default()
        })
    }

    /// An sRGB texture from a picture and its successive halves.
    pub(super) fn upload(&self, levels: &[image::RgbaImage]) -> wgpu::TextureView {
        let descriptor = wgpu::TextureDescriptor {
            mip_level_count: levels.len() as u32,
            usage: wgpu::TextureUsages::TEXTURE_BINDING,
            ..describe(levels[0].dimensions().into(), COLOUR)
        };
        let level_bytes: Vec<&[u8]> =
            levels.iter().map(|level| level.as_raw().as_slice()).collect();
        let bytes = level_bytes.concat();
        self.device
            .create_texture_with_data(&self.queue, &descriptor, Default::default(), &bytes)
            .create_view(&Default::default())
    }

    /// A texture that can be drawn to, sampled and read back.
    pub(super) fn texture(
        &self,
        size_px: glam::UVec2,
        format: wgpu::TextureFormat,
    ) -> wgpu::TextureView {
        self.device.create_texture(&describe(size_px, format)).create_view(&Default::default())
    }
}

fn best_adapter() -> Result<(wgpu::Instance, wgpu::Adapter), RenderError> {
    // Merely looking for OpenGL fails in a Python whose other libraries have a context of their own.
    let backends = wgpu::Backends::PRIMARY;
    let usual = wgpu::InstanceDescriptor::new_without_display_handle();
    let descriptor = wgpu::InstanceDescriptor { backends, ..usual }.with_env();
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    };
    let instance = wgpu::Instance::new(descriptor);
    let adapter = bevy::tasks::block_on(instance.request_adapter(&options));
    Ok((instance, adapter.map_err(|_| RenderError::NoDriver)?))
}

/// Whether this machine has something better than its CPU to draw with.
pub(super) fn has_gpu() -> bool {
    best_adapter().is_ok_and(|(_, adapter)| adapter.get_info().device_type != wgpu::DeviceType::Cpu)
}

fn describe(size_px: glam::UVec2, format: wgpu::TextureFormat) -> wgpu::TextureDescriptor<'static> {
    use wgpu::TextureUsages as Usage;
    wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: size_px.x, height: size_px.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: Usage::RENDER_ATTACHMENT
            | Usage::TEXTURE_BINDING
            | Usage::COPY_SRC
            | Usage::COPY_DST,
        view_formats: &[],
    }
}

/// Starts a pass that clears its targets to zero: black, and infinitely far.
pub(super) fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    colour: Option<&wgpu::TextureView>,
    depth: Option<&wgpu::TextureView>,
) -> wgpu::RenderPass<'a> {
    let colour = colour.map(|view| wgpu::RenderPassColorAttachment {
        view,
        depth_slice: None,
        resolve_target: None,
        ops: wgpu::Operations::default(),
    });
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: if colour.is_some() { std::slice::from_ref(&colour) } else { &[] },
        depth_stencil_attachment: depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(wgpu::Operations::default()),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}
