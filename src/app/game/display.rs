//! What the participant sees, in the headset's eyes and on monitors.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use bevy::core_pipeline::tonemapping::{DebandDither, Tonemapping};
use bevy::core_pipeline::{Core3d, Core3dSystems};
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::extract_component::{ExtractComponent, ExtractComponentPlugin};
use bevy::render::extract_resource::{ExtractResource, ExtractResourcePlugin};
use bevy::render::renderer::{RenderContext, RenderGraph, RenderGraphSystems, ViewQuery};
use bevy::render::view::{ExtractedView, ViewTarget};
use image::RgbaImage;

use super::head::TrackedHead;
use crate::frame::{Eye, Intrinsics, Pose};
use crate::lab::pictures::{Options, card};
use crate::world::render::{self, MONITOR_SHARE, Renderer, StreetMesh, WindowArea, WindowPass};

/// Messages are this wide in a headset.
const CARD_DEG: f32 = 40.0;

/// What fills the window.
#[derive(Clone, Default)]
pub enum Content {
    /// Nothing.
    #[default]
    Black,
    /// A picture, stretched over it.
    Picture(Arc<RgbaImage>),
    /// The street itself, and the pose that takes the room into it.
    Street(Arc<StreetMesh>, Pose),
    /// The street through any camera. It fills the monitor's area, in place of the window.
    Viewport(Arc<StreetMesh>, Pose, Intrinsics),
}

/// What is shown in this display frame.
#[derive(Resource, ExtractResource, Clone, Default)]
pub struct Showing {
    /// What fills the window.
    pub content: Content,
    /// The window's width and height.
    pub width_deg: f32,
    /// The eye that sees it, or none for both.
    pub eye: Option<Eye>,
    /// The goal's bearing, if the tick is on.
    pub tick_deg: Option<f32>,
}

impl Showing {
    /// A message for both eyes.
    pub fn card(title: &str, body: &str) -> Self {
        Self::question(title, body, &Options::default())
    }

    /// A message with answers to choose from.
    pub fn question(title: &str, body: &str, options: &Options) -> Self {
        Self {
            content: Content::Picture(Arc::new(card(title, body, options))),
            width_deg: CARD_DEG,
            eye: None,
            tick_deg: None,
        }
    }
}

/// A camera that shows the participant's view on the desktop.
#[derive(Component, ExtractComponent, Clone, Default)]
#[require(Camera3d)]
pub struct Monitor {
    /// The part of its window to use, or none for all.
    pub area_px: Option<Rect>,
    /// Whether it only repeats another view, and need not draw the street again.
    pub is_mirror: bool,
}

/// When the latest display frame was handed to the graphics device, or to the headset.
#[derive(Resource, Clone, Default)]
pub(super) struct Submitted(Arc<Mutex<Option<Instant>>>);

impl Submitted {
    pub fn at(&self) -> Option<Instant> {
        *self.0.lock().expect("nothing panics while holding it")
    }

    pub fn note_now(&self) {
        *self.0.lock().expect("nothing panics while holding it") = Some(Instant::now());
    }
}

pub(super) fn plugin(app: &mut App) {
    let submitted = Submitted::default();
    app.init_resource::<Showing>()
        .insert_resource(submitted.clone())
        .insert_resource(ClearColor(Color::BLACK))
        .add_plugins((
            ExtractResourcePlugin::<Showing>::default(),
            ExtractResourcePlugin::<TrackedHead>::default(),
            ExtractComponentPlugin::<Monitor>::default(),
        ))
        .add_observer(keep_levels_exact);
    app.sub_app_mut(RenderApp)
        .insert_resource(submitted)
        .add_systems(Core3d, draw_on_monitor.in_set(Core3dSystems::EarlyPostProcess))
        .add_systems(RenderGraph, note_submission.in_set(RenderGraphSystems::Finish));
}

fn keep_levels_exact(added: On<Add, Camera3d>, mut commands: Commands) {
    commands.entity(added.entity).insert((Tonemapping::None, DebandDither::Disabled, Msaa::Off));
}

/// A headset has been handed its frame already, and a monitor only mirrors it.
fn note_submission(head: Res<TrackedHead>, submitted: Res<Submitted>) {
    if head.headset.is_none() {
        submitted.note_now();
    }
}

fn draw_on_monitor(
    view: ViewQuery<(&ExtractedView, &ViewTarget, &Monitor)>,
    (showing, head): (Res<Showing>, Res<TrackedHead>),
    mut painter: ResMut<Painter>,
    mut context: RenderContext,
) {
    let (view, target, monitor) = view.into_inner();
    let view_px = view.viewport.zw().as_vec2();
    let area_px = monitor.area_px.unwrap_or(Rect::from_corners(Vec2::ZERO, view_px));
    let side_px = area_px.size().min_element();
    let area = match showing.content {
        Content::Viewport(..) => WindowArea::filling(area_px.center(), area_px.size(), view_px),
        _ => WindowArea::on_monitor(area_px.center(), side_px, view_px),
    };
    let encoder = context.command_encoder();
    let picture = match (&showing.content, &painter.street_camera) {
        (Content::Street(..), Some(camera)) if monitor.is_mirror => camera.colour.clone(),
        (Content::Street(..), None) if monitor.is_mirror => return,
        _ => painter.picture(encoder, &showing, head.pose, MONITOR_SHARE * side_px),
    };
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(target.get_unsampled_color_attachment())],
        ..default()
    });
    let area = area.with_tick(showing.tick_deg);
    painter.window.draw(&mut pass, target.main_texture_format(), &picture, &area);
}

/// Turns what is showing into textures, for the headset and the monitors alike.
#[derive(Resource)]
pub(super) struct Painter {
    pub window: WindowPass,
    renderer: Renderer,
    uploaded: Option<(Arc<RgbaImage>, wgpu::TextureView)>,
    street_camera: Option<render::Camera>,
    drawn: Option<DrawnStreet>,
}

/// What the street's camera last drew.
struct DrawnStreet {
    mesh: Arc<StreetMesh>,
    eye: Pose,
    /// How often the mesh's traffic had moved by then.
    moves: u64,
}

impl Painter {
    pub fn new(renderer: &Renderer) -> Self {
        Self {
            window: WindowPass::new(renderer),
            renderer: renderer.clone(),
            uploaded: None,
            street_camera: None,
            drawn: None,
        }
    }

    /// What fills a window that spans `window_px` of a display, for an eye in the room.
    pub fn picture(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        showing: &Showing,
        eye_in_room: Pose,
        window_px: f32,
    ) -> wgpu::TextureView {
        match &showing.content {
            Content::Black => self.window.upload(&RgbaImage::new(1, 1)),
            Content::Picture(picture) => self.upload(picture),
            Content::Street(mesh, street_from_room) => {
                let size_px = UVec2::splat(window_px.round() as u32);
                let intrinsics = Intrinsics::from_field_deg(size_px, showing.width_deg);
                self.street(encoder, mesh, *street_from_room * eye_in_room, intrinsics)
            }
            Content::Viewport(mesh, pose, intrinsics) => {
                self.street(encoder, mesh, *pose, *intrinsics)
            }
        }
    }

    fn upload(&mut self, picture: &Arc<RgbaImage>) -> wgpu::TextureView {
        self.uploaded.take_if(|(uploaded, _)| !Arc::ptr_eq(uploaded, picture));
        let upload = || (picture.clone(), self.window.upload(picture));
        let (_, texture) = self.uploaded.get_or_insert_with(upload);
        texture.clone()
    }

    /// Draws the street, unless the last picture still holds. A GPU takes four samples for each pixel.
    fn street(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        mesh: &Arc<StreetMesh>,
        eye: Pose,
        intrinsics: Intrinsics,
    ) -> wgpu::TextureView {
        let renderer = &self.renderer;
        let samples =
            if renderer.is_software() || intrinsics.size_px.max_element() > 4096 { 1 } else { 2 };
        let intrinsics = Intrinsics {
            size_px: intrinsics.size_px.max(UVec2::ONE) * samples,
            focal_px: intrinsics.focal_px.max(1.0) * samples as f32,
        };
        let is_resized =
            self.street_camera.take_if(|camera| camera.intrinsics != intrinsics).is_some();
        let camera =
            self.street_camera.get_or_insert_with(|| render::Camera::new(renderer, intrinsics));
        let still_holds = |drawn: &DrawnStreet| {
            Arc::ptr_eq(&drawn.mesh, mesh) && drawn.eye == eye && drawn.moves == mesh.moves()
        };
        if is_resized || !self.drawn.as_ref().is_some_and(still_holds) {
            camera.draw(encoder, mesh, eye);
            self.drawn = Some(DrawnStreet { mesh: mesh.clone(), eye, moves: mesh.moves() });
        }
        camera.colour.clone()
    }
}
