//! Lists of batches, and the commands that draw them.

use std::ops::Range;
use std::sync::Arc;

use glam::{Mat4, UVec2, Vec3A};
use itertools::Itertools;
use rayon::prelude::*;
use wgpu::{BufferUsages, IndexFormat};

use super::sieve::Sieve;
use super::{PlainMesh, Standing};
use crate::world::render::geometry::{Batch, Page};
use crate::world::render::pipelines::Pass;

/// A picture is sifted in this many strips, so that several cores can share the work.
const STRIPS: u32 = 4;
/// A narrower picture is one strip. Each strip projects the same corners again, and waking other
/// threads would take longer than the sifting.
const NARROWEST_SHARED_PX: u32 = 128;

/// Batches that are to be drawn, in their order.
pub struct Draws {
    draws: Vec<Draw>,
    /// The triangles that passed the sieve, if there was one. They replace the batches' own.
    sifted: Option<wgpu::Buffer>,
}

struct Draw {
    thing: usize,
    batch: Arc<Batch>,
    indices: Range<u32>,
    /// The distance from the eye to the far side of the sphere around the batch.
    far_side_m: f32,
}

impl Draws {
    /// The batches of `things` that may lie in a view, the nearest first so that they spare the
    /// others' pixels.
    pub fn within(
        mesh: &PlainMesh,
        standings: &[Standing],
        things: impl IntoIterator<Item = usize>,
        clip_from_world: Mat4,
        eye_m: Vec3A,
    ) -> Self {
        let [x, y, _, w] = [0, 1, 2, 3].map(|row| clip_from_world.row(row));
        let planes = [w + x, w - x, w + y, w - y].map(|plane| plane / plane.truncate().length());
        let is_within = |centre_m: Vec3A, radius_m: f32| {
            planes.iter().all(|plane| plane.dot(centre_m.extend(1.0)) > -radius_m)
        };
        let mut draws = Vec::new();
        for thing in things {
            let Standing { world_from_thing, pose, bounds_m } = standings[thing];
            // Limbs may reach out of the box around the first pose.
            let reach_m = bounds_m.radius() * if pose == 0 { 1.0 } else { 2.0 };
            if !is_within(world_from_thing.transform_point3a(bounds_m.centre()), reach_m) {
                continue;
            }
            mesh.geometry.batches(thing, pose, |batch| {
                let centre_m = world_from_thing.transform_point3a(batch.bounds_m.centre());
                let radius_m = batch.bounds_m.radius();
                if is_within(centre_m, radius_m) {
                    let far_side_m = centre_m.distance(eye_m) + radius_m;
                    let indices = batch.indices.clone();
                    draws.push(Draw { thing, batch: batch.clone(), indices, far_side_m });
                }
            });
        }
        draws.sort_by_cached_key(|draw| draw.far_side_m.to_bits());
        Self { draws, sifted: None }
    }

    pub fn is_empty(&self) -> bool {
        self.draws.is_empty()
    }

    pub fn triangle_count(&self) -> usize {
        self.draws.iter().map(|draw| draw.indices.len() / 3).sum()
    }

    /// Leaves out the triangles that would reach no pixel of a picture.
    pub fn sift(
        &mut self,
        mesh: &PlainMesh,
        standings: &[Standing],
        clip_from_world: Mat4,
        size_px: UVec2,
    ) {
        let strip_count = if size_px.x < NARROWEST_SHARED_PX { 1 } else { STRIPS };
        let sift_strip = |strip: u32| {
            let columns = size_px.x * strip / strip_count..size_px.x * (strip + 1) / strip_count;
            let mut sieve = Sieve::new(clip_from_world, size_px, columns);
            let mut shown = Vec::new();
            for (index, Draw { thing, batch, .. }) in self.draws.iter().enumerate() {
                let world_from_thing = standings[*thing].world_from_thing;
                sieve.sift(batch, world_from_thing, |triangle| shown.push((index, triangle)));
            }
            shown
        };
        let strips = match strip_count {
            1 => vec![sift_strip(0)],
            _ => (0..strip_count).into_par_iter().map(sift_strip).collect(),
        };
        let mut shown = strips.into_iter().kmerge().dedup().peekable();
        let mut kept = Vec::new();
        for (index, draw) in self.draws.iter_mut().enumerate() {
            let first = 3 * kept.len() as u32;
            let own = shown.peeking_take_while(|&(owner, _)| owner == index);
            kept.extend(own.map(|(_, triangle)| draw.batch.outline.triangles[triangle]));
            draw.indices = first..3 * kept.len() as u32;
        }
        self.draws.retain(|draw| !draw.indices.is_empty());
        self.sifted = (!kept.is_empty())
            .then(|| mesh.renderer.buffer(bytemuck::cast_slice(&kept), BufferUsages::INDEX));
    }

    /// Draws the batches that cannot be seen through.
    pub fn record_solid(&self, mesh: &PlainMesh, commands: &mut wgpu::RenderPass, pass: Pass) {
        self.record(mesh, commands, pass, self.draws.iter().filter(|draw| !draw.is_blended()));
    }

    /// Draws the batches that can be seen through, the furthest first.
    pub fn record_blended(&self, mesh: &PlainMesh, commands: &mut wgpu::RenderPass, pass: Pass) {
        self.record(mesh, commands, pass, self.draws.iter().rev().filter(|draw| draw.is_blended()));
    }

    fn record<'a>(
        &self,
        mesh: &PlainMesh,
        commands: &mut wgpu::RenderPass,
        pass: Pass,
        draws: impl Iterator<Item = &'a Draw>,
    ) {
        commands.set_vertex_buffer(1, mesh.transforms.slice(..));
        let mut before: Option<&Batch> = None;
        for Draw { thing, batch, indices, .. } in draws {
            if before.is_none_or(|before| before.coating() != batch.coating()) {
                commands.set_pipeline(&mesh.renderer.pipelines.of(pass, batch.coating()));
            }
            if let Some(coat) = &batch.coat {
                commands.set_bind_group(1, &coat.bound, &[]);
            }
            if before.is_none_or(|before| !Arc::ptr_eq(&before.page, &batch.page)) {
                let Page { corners, indices } = batch.page.as_ref();
                let indices = self.sifted.as_ref().unwrap_or(indices);
                commands.set_vertex_buffer(0, corners.slice(..));
                commands.set_index_buffer(indices.slice(..), IndexFormat::Uint16);
            }
            let instance = *thing as u32;
            commands.draw_indexed(indices.clone(), batch.first_corner, instance..instance + 1);
            before = Some(batch);
        }
    }
}

impl Draw {
    fn is_blended(&self) -> bool {
        self.batch.coating().is_some_and(|coating| coating.is_blended)
    }
}
