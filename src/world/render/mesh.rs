//! A street's triangles and shadows, on the graphics device.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{PoisonError, RwLock};

use glam::{Affine3A, Mat4, UVec2, Vec3, Vec4};
use gltf::texture::WrappingMode;
use wgpu::BufferUsages;

use super::camera::Label;
use super::pipelines::{Corner, DEPTH, Light, View};
use super::{RenderError, Renderer, begin_pass};
use crate::frame::{Attitude, Rect};
use crate::world::scenario::{Kind, Part, Scenario, Street, Texture};

const SHADOW_MAP_PX: u32 = 2048;

/// An obstacle is drawn without the detail that is smaller than these, once a pixel is as large.
const COARSE_M: [f32; 2] = [0.3, 0.75];
/// Nearer than this it keeps every detail, whatever the camera.
const DETAILED_WITHIN_M: f32 = 60.0;

struct Draw {
    /// For each of `COARSE_M`, if it is an obstacle without textures.
    coarse: Vec<Range<u32>>,
    indices: Range<u32>,
    /// Where its textured parts begin. They come last.
    plain_end: u32,
    textured: Vec<(Range<u32>, wgpu::BindGroup)>,
    /// The middle of the sphere around it, in its own space.
    centre_m: Vec3,
    radius_m: f32,
}

struct Geometry {
    corners: wgpu::Buffer,
    indices: wgpu::Buffer,
    placements: wgpu::Buffer,
    /// One for each thing of the street.
    draws: Vec<Draw>,
    /// Where the middle of each one's sphere is now.
    centres_m: RwLock<Vec<Vec3>>,
}

/// A street that is ready to be drawn.
pub struct StreetMesh {
    queue: wgpu::Queue,
    geometry: Geometry,
    moves: AtomicU64,
    pub(super) light: wgpu::BindGroup,
    /// The class of each thing that is an object.
    pub(super) classes: std::sync::Arc<[Option<crate::frame::Class>]>,
}

impl StreetMesh {
    /// Uploads a street and draws its shadows.
    pub fn new(renderer: &Renderer, street: &Street) -> Result<Self, RenderError> {
        let geometry = Geometry::new(renderer, street)?;
        let light = light(&street.scenario);
        let shadow_map = renderer.texture(UVec2::splat(SHADOW_MAP_PX), DEPTH);
        let view = View { clip_from_world: light.shadow_from_world, ..View::default() };
        let mut encoder = renderer.device.create_command_encoder(&Default::default());
        let mut pass = begin_pass(&mut encoder, None, Some(&shadow_map));
        pass.set_pipeline(&renderer.pipelines.shadow);
        pass.set_bind_group(0, &renderer.bind(&renderer.pipelines.view_layout, &view, &[]), &[]);
        // An arrow's shadow would show the goal inside the crop, and only to some conditions.
        let casts_shadow = |thing: &usize| match street.things[*thing].kind {
            Kind::Ground | Kind::Arrow => false,
            Kind::Structure(kind) => !kind.is_floor(),
            // The shadows are drawn once, and that of a moving thing would stay behind.
            Kind::Object(class) => class.is_obstacle() && !street.moves(*thing),
        };
        geometry.draw(
            &mut pass,
            &Vec::from_iter(
                (0..street.things.len()).filter(casts_shadow).map(|thing| (thing, 0.0)),
            ),
            None,
        );
        drop(pass);
        renderer.queue.submit([encoder.finish()]);

        let sampler = renderer.bilinear(Some(wgpu::CompareFunction::GreaterEqual));
        let shadows = [
            wgpu::BindingResource::TextureView(&shadow_map),
            wgpu::BindingResource::Sampler(&sampler),
        ];
        Ok(Self {
            queue: renderer.queue.clone(),
            geometry,
            moves: AtomicU64::new(0),
            light: renderer.bind(&renderer.pipelines.light_layout, &light, &shadows),
            classes: street
                .things
                .iter()
                .map(|thing| if let Kind::Object(class) = thing.kind { Some(class) } else { None })
                .collect(),
        })
    }

    /// Moves things, for all that is drawn from now on.
    pub fn place(&self, placements: impl IntoIterator<Item = (usize, Affine3A)>) {
        let mut centres_m = self.geometry.centres_m.write().unwrap_or_else(PoisonError::into_inner);
        for (thing, world_from_thing) in placements {
            self.moves.fetch_add(1, Ordering::Relaxed);
            let rows = rows_of(world_from_thing);
            self.queue.write_buffer(
                &self.geometry.placements,
                (thing * size_of_val(&rows)) as u64,
                bytemuck::cast_slice(&rows),
            );
            centres_m[thing] =
                world_from_thing.transform_point3(self.geometry.draws[thing].centre_m);
        }
    }

    /// How often something has been moved. While this stays the same, so does any picture of it.
    pub fn moves(&self) -> u64 {
        self.moves.load(Ordering::Relaxed)
    }

    /// Draws the things that may be in view, the nearest first so that they spare the others' pixels.
    /// Textured parts use the pipeline `textured` if there is one, and else the one that is set.
    pub(super) fn draw_visible(
        &self,
        pass: &mut wgpu::RenderPass,
        view: &View,
        textured: Option<&wgpu::RenderPipeline>,
    ) {
        let [x, y, _, w] = [0, 1, 2, 3].map(|row| view.clip_from_world.row(row));
        let planes = [w + x, w - x, w + y, w - y, w].map(|plane| plane / plane.truncate().length());
        let (draws, centres_m) = (
            &self.geometry.draws,
            self.geometry.centres_m.read().unwrap_or_else(PoisonError::into_inner),
        );
        let in_view = |thing: &usize| {
            let (centre_m, radius_m) = (centres_m[*thing], draws[*thing].radius_m);
            planes.iter().all(|plane| plane.dot(centre_m.extend(1.0)) > -radius_m)
        };
        let mut things: Vec<_> = (0..draws.len()).filter(in_view).collect();
        let far_side_m = |thing: &usize| {
            centres_m[*thing].distance(view.eye_m.truncate()) + draws[*thing].radius_m
        };
        things.sort_by_cached_key(|thing| far_side_m(thing).to_bits());
        let with_pixel_m = |thing: usize| {
            let near_side_m = far_side_m(&thing) - 2.0 * draws[thing].radius_m;
            (thing, if near_side_m > DETAILED_WITHIN_M { near_side_m * view.eye_m.w } else { 0.0 })
        };
        self.geometry.draw(pass, &Vec::from_iter(things.into_iter().map(with_pixel_m)), textured);
    }
}

impl Geometry {
    fn new(renderer: &Renderer, street: &Street) -> Result<Self, RenderError> {
        let (mut corners, mut indices) = (Vec::new(), Vec::new());
        let (mut placements, mut draws) = (Vec::new(), Vec::new());
        let mut skins = std::collections::HashMap::new();
        for thing in &street.things {
            let first = indices.len() as u32;
            // Parts are listed from the inside out, so the last ones hide the first.
            let plain = thing.parts.iter().rev().filter(|part| texture_of(part).is_none());
            plain.for_each(|part| append(part, &mut corners, &mut indices));
            let (plain_end, mut textured) = (indices.len() as u32, Vec::new());
            for (part, (texture, is_cut_out)) in
                thing.parts.iter().filter_map(|part| Some((part, texture_of(part)?)))
            {
                let from = indices.len() as u32;
                append(part, &mut corners, &mut indices);
                let skin = skins
                    .entry((std::ptr::from_ref(texture), is_cut_out))
                    .or_insert_with(|| bind_skin(renderer, texture, is_cut_out));
                textured.push((from..indices.len() as u32, wgpu::BindGroup::clone(skin)));
            }
            let (centre_m, radius_m) =
                (thing.bounds_m.0.midpoint(thing.bounds_m.1), thing.bounding_sphere_m().1);
            let (whole, mut coarse) = (first..indices.len() as u32, Vec::new());
            let is_obstacle = matches!(thing.kind, Kind::Object(class) if class.is_obstacle());
            for cell_m in COARSE_M.into_iter().filter(|_| is_obstacle && textured.is_empty()) {
                let from = indices.len() as u32;
                thing
                    .parts
                    .iter()
                    .for_each(|part| append(&part.coarsened(cell_m), &mut corners, &mut indices));
                coarse.push(from..indices.len() as u32);
            }
            draws.push(Draw { coarse, indices: whole, plain_end, textured, centre_m, radius_m });
            placements.push(rows_of(thing.world_from_thing));
        }
        if size_of_val(corners.as_slice()) as u64 > renderer.device.limits().max_buffer_size {
            return Err(RenderError::StreetTooLarge { scenario: street.scenario.name.clone() });
        }
        Ok(Self {
            corners: renderer.buffer(bytemuck::cast_slice(&corners), BufferUsages::VERTEX),
            indices: renderer.buffer(bytemuck::cast_slice(&indices), BufferUsages::INDEX),
            placements: renderer.buffer(
                bytemuck::cast_slice(&placements),
                BufferUsages::VERTEX | BufferUsages::COPY_DST,
            ),
            draws,
            centres_m: RwLock::new(
                street.things.iter().map(|thing| thing.bounding_sphere_m().0).collect(),
            ),
        })
    }

    /// Each thing comes with the size of detail that it can do without.
    fn draw(
        &self,
        pass: &mut wgpu::RenderPass,
        things: &[(usize, f32)],
        textured: Option<&wgpu::RenderPipeline>,
    ) {
        pass.set_vertex_buffer(0, self.corners.slice(..));
        pass.set_vertex_buffer(1, self.placements.slice(..));
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        let draws =
            things.iter().map(|&(thing, _)| (&self.draws[thing], thing as u32..thing as u32 + 1));
        for ((draw, instance), (_, pixel_m)) in draws.clone().zip(things) {
            let end = if textured.is_some() { draw.plain_end } else { draw.indices.end };
            let coarse = draw.coarse.iter().zip(COARSE_M).rfind(|(_, cell_m)| cell_m <= pixel_m);
            pass.draw_indexed(
                coarse.map_or(draw.indices.start..end, |(indices, _)| indices.clone()),
                0,
                instance,
            );
        }
        let Some(pipeline) = textured else { return };
        for (draw, instance) in draws {
            for (indices, skin) in &draw.textured {
                pass.set_pipeline(pipeline);
                pass.set_bind_group(2, skin, &[]);
                pass.draw_indexed(indices.clone(), 0, instance.clone());
            }
        }
    }
}

fn rows_of(world_from_thing: Affine3A) -> [Vec4; 3] {
    [0, 1, 2].map(|row| Mat4::from(world_from_thing).row(row))
}

fn texture_of(part: &Part) -> Option<(&Texture, bool)> {
    let skin = part.skin.as_ref()?;
    Some((skin.texture.as_ref()?, skin.is_cut_out))
}

fn bind_skin(renderer: &Renderer, texture: &Texture, is_cut_out: bool) -> wgpu::BindGroup {
    let [address_mode_u, address_mode_v] = texture.wraps.map(|wrap| match wrap {
        WrappingMode::ClampToEdge => wgpu::AddressMode::ClampToEdge,
        WrappingMode::MirroredRepeat => wgpu::AddressMode::MirrorRepeat,
        WrappingMode::Repeat => wgpu::AddressMode::Repeat,
    });
    let sampler = renderer.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        ..Default::default()
    });
    let view = renderer.upload(&texture.levels);
    let resources =
        [wgpu::BindingResource::TextureView(&view), wgpu::BindingResource::Sampler(&sampler)];
    renderer.bind(&renderer.pipelines.picture_layout, &Vec4::splat(is_cut_out.into()), &resources)
}

/// Adds a part's triangles. Neighbours in one plane share their corners.
fn append(part: &Part, corners: &mut Vec<Corner>, indices: &mut Vec<u32>) {
    let corner_at = |index: usize, normal| {
        let tint = part
            .skin
            .as_ref()
            .and_then(|skin| skin.tints.get(index))
            .map_or([255; 3], |tint| tint.0);
        let [red, green, blue] = [0, 1, 2].map(|channel| {
            (u16::from(part.colour.0[channel]) * u16::from(tint[channel]) / 255) as u8
        });
        let paint = [red, green, blue, part.finish as u8 | Label::flags(part.role) << 4];
        let uv = part
            .skin
            .as_ref()
            .and_then(|skin| skin.uvs.get(index))
            .map_or([0.0; 2], |uv| uv.to_array());
        Corner { position_m: part.vertices_m[index].into(), normal, paint, uv }
    };
    let mut latest: Vec<Option<usize>> = vec![None; part.vertices_m.len()];
    for triangle in &part.triangles {
        let [a, b, c] = triangle.map(|index| part.vertices_m[index as usize]);
        let normal = ((b - a).cross(c - a).normalize_or_zero() * 127.0).round();
        let normal = normal.extend(0.0).as_i8vec4().to_array();
        for index in triangle.map(|index| index as usize) {
            let corner = latest[index]
                .filter(|&corner| corners[corner].normal == normal)
                .unwrap_or_else(|| {
                    corners.push(corner_at(index, normal));
                    corners.len() - 1
                });
            latest[index] = Some(corner);
            indices.push(corner as u32);
        }
    }
}

/// The sun, and a shadow map that covers the ground and the lower storeys around it.
fn light(scenario: &Scenario) -> Light {
    let lighting = &scenario.lighting;
    let toward_sun = Attitude {
        heading_deg: lighting.sun_heading_deg as f32,
        pitch_deg: lighting.sun_elevation_deg as f32,
        roll_deg: 0.0,
    };
    // Its +z points away from the sun.
    let sun_from_world = Mat4::from_quat(toward_sun.rotation().inverse());
    let (min, max) = scenario.ground.corners_m(-4.0);
    let corners = [min, min.with_x(max.x), max, max.with_x(min.x)]
        .into_iter()
        .flat_map(|corner| [0.0, 16.0].map(|y_m| glam::dvec3(corner.x, y_m, corner.y).as_vec3()));
    let area =
        Rect::bounding(corners.map(|corner| sun_from_world.transform_point3(corner).truncate()));
    // Mirrored in x, as seen from the sun, and deep enough for any street within the limits.
    let projection =
        Mat4::orthographic_lh(area.max.x, area.min.x, area.min.y, area.max.y, 4000.0, -4000.0);
    let sky = Vec3::from(lighting.sky.0.map(|level| (f32::from(level) / 255.0).powf(2.2)));
    Light {
        shadow_from_world: projection * sun_from_world,
        to_sun: (toward_sun.rotation() * Vec3::NEG_Z).extend(lighting.sun as f32),
        sky: sky.extend(lighting.ambient as f32),
        texel_m: Vec4::splat(area.size().max_element() / SHADOW_MAP_PX as f32),
    }
}
