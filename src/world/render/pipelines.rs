//! The compiled forms of `street.wgsl`.

use bevy::render::render_resource::BindGroupLayoutEntries;
use bevy::render::render_resource::binding_types::{
    sampler, texture_2d, texture_depth_2d, uniform_buffer_sized,
};
use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec4};
use wgpu::{BindGroupLayout, RenderPipeline, ShaderStages, TextureFormat};

pub(super) const COLOUR: TextureFormat = TextureFormat::Rgba8UnormSrgb;
/// Reversed: 1 at the near plane, falling to 0 at infinity.
pub(super) const DEPTH: TextureFormat = TextureFormat::Depth32Float;
pub(super) const LABEL: TextureFormat = TextureFormat::R32Uint;

/// A triangle's corner. `street.wgsl` describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Corner {
    pub position_m: [f32; 3],
    pub normal: [i8; 4],
    pub paint: [u8; 4],
    pub uv: [f32; 2],
}

/// A camera's place and projection. `street.wgsl` describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub(super) struct View {
    pub clip_from_world: Mat4,
    pub ray_from_clip: Mat4,
    pub eye_m: Vec4,
}

/// The sun, the sky and the shadow map's place. `street.wgsl` describes the fields.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Light {
    pub shadow_from_world: Mat4,
    pub to_sun: Vec4,
    pub sky: Vec4,
    pub texel_m: Vec4,
}

pub(super) struct Pipelines {
    pub view_layout: BindGroupLayout,
    pub light_layout: BindGroupLayout,
    /// A uniform, a texture and its sampler.
    pub picture_layout: BindGroupLayout,
    pub surface: RenderPipeline,
    pub textured: RenderPipeline,
    pub sky: RenderPipeline,
    pub label: RenderPipeline,
    pub shadow: RenderPipeline,
}

impl Pipelines {
    pub fn new(device: &wgpu::Device) -> Self {
        let module = &device
            .create_shader_module(wgpu::include_wgsl!("../../../assets/shaders/street.wgsl"));
        let layout = |entries: &[_]| {
            device
                .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
        };
        let stages = ShaderStages::VERTEX_FRAGMENT;
        let uniform = uniform_buffer_sized(false, None);
        let view_layout = layout(&BindGroupLayoutEntries::single(stages, uniform));
        let comparison = sampler(wgpu::SamplerBindingType::Comparison);
        let light_layout = layout(&BindGroupLayoutEntries::sequential(
            stages,
            (uniform, texture_depth_2d(), comparison),
        ));

        let picture = texture_2d(wgpu::TextureSampleType::Float { filterable: true });
        let picture_layout = layout(&BindGroupLayoutEntries::sequential(
            stages,
            (uniform, picture, sampler(wgpu::SamplerBindingType::Filtering)),
        ));

        let corner_attributes =
            wgpu::vertex_attr_array![0 => Float32x3, 1 => Snorm8x4, 2 => Uint8x4, 6 => Float32x2];
        let row_attributes =
            wgpu::vertex_attr_array![3 => Float32x4, 4 => Float32x4, 5 => Float32x4];
        let mesh = [
            wgpu::VertexBufferLayout {
                array_stride: size_of::<Corner>() as u64,
                step_mode: wgpu::VertexStepMode::Vertex,
                attributes: &corner_attributes,
            },
            wgpu::VertexBufferLayout {
                array_stride: size_of::<[Vec4; 3]>() as u64,
                step_mode: wgpu::VertexStepMode::Instance,
                attributes: &row_attributes,
            },
        ];
        let lit = [Some(&view_layout), Some(&light_layout)];
        let pipeline =
            |name: &str, buffers: &[_], bind_group_layouts: &[_], format: Option<TextureFormat>| {
                let vertex = format!("{name}_vertex");
                let fragment = format!("{name}_fragment");
                let targets = [format.map(Into::into)];
                let layout =
                    wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() };
                device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                    label: Some(name),
                    layout: Some(&device.create_pipeline_layout(&layout)),
                    vertex: wgpu::VertexState {
                        module,
                        entry_point: Some(&vertex),
                        compilation_options: Default::default(),
                        buffers,
                    },
                    fragment: format.map(|_| wgpu::FragmentState {
                        module,
                        entry_point: Some(&fragment),
                        compilation_options: Default::default(),
                        targets: &targets,
                    }),
                    primitive: wgpu::PrimitiveState {
                        cull_mode: Some(wgpu::Face::Back),
                        ..Default::default()
                    },
                    depth_stencil: Some(wgpu::DepthStencilState {
                        format: DEPTH,
                        depth_write_enabled: Some(true),
                        depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
                        stencil: Default::default(),
                        bias: Default::default(),
                    }),
                    multisample: Default::default(),
                    multiview_mask: None,
                    cache: None,
                })
            };
        Self {
            surface: pipeline("surface", &mesh, &lit, Some(COLOUR)),
            textured: pipeline(
                "textured",
                &mesh,
                &[lit[0], lit[1], Some(&picture_layout)],
                Some(COLOUR),
            ),
            sky: pipeline("sky", &[], &lit, Some(COLOUR)),
            label: pipeline("label", &mesh, &lit[..1], Some(LABEL)),
            shadow: pipeline("label", &mesh, &lit[..1], None),
            view_layout,
            light_layout,
            picture_layout,
        }
    }
}
