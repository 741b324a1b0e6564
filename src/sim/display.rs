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
use bevy_mod_xr::camera::XrCamera;
use image::RgbaImage;

use super::controls::Head;
use super::render::{self, Placement, Renderer, StreetMesh, WindowPass};
use crate::frame::{Eye, Intrinsics, Pose};
use crate::report::{Options, card};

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

/// When the latest display frame was handed to the graphics device.
#[derive(Resource, Clone, Default)]
pub(super) struct Submitted(Arc<Mutex<Option<Instant>>>);

impl Submitted {
    pub fn at(&self) -> Option<Instant> {
        *self.0.lock().expect("nothing panics while holding it")
    }
}

impl ExtractResource for Head {
    type Source = Self;

    fn extract_resource(head: &Self) -> Self {
        head.clone()
    }
}

pub(super) fn plugin(app: &mut App) {
    let submitted = Submitted::default();
    app.init_resource::<Showing>()
        .insert_resource(submitted.clone())
        .insert_resource(ClearColor(Color::BLACK))
        .add_plugins((
            ExtractResourcePlugin::<Showing>::default(),
            ExtractResourcePlugin::<Head>::default(),
            ExtractComponentPlugin::<Monitor>::default(),
        ))
        .add_observer(keep_levels_exact);
    let note_submission = move || {
        *submitted.0.lock().expect("nothing panics while holding it") = Some(Instant::now())
    };
    app.sub_app_mut(RenderApp)
        .add_systems(Core3d, draw.in_set(Core3dSystems::EarlyPostProcess))
        .add_systems(RenderGraph, note_submission.in_set(RenderGraphSystems::Finish));
}

/// The headset's cameras come and go with its session, so each is set up as it appears.
fn keep_levels_exact(added: On<Add, Camera3d>, mut commands: Commands) {
    commands.entity(added.entity).insert((Tonemapping::None, DebandDither::Disabled, Msaa::Off));
}

type EyeOrMonitor = AnyOf<(&'static XrCamera, &'static Monitor)>;

struct Painter {
    window: WindowPass,
    uploaded: Option<(Arc<RgbaImage>, wgpu::TextureView)>,
    street_camera: Option<render::Camera>,
    /// With the count of its moves then.
    drawn: Option<(Arc<StreetMesh>, Pose, u64)>,
}

fn draw(
    view: ViewQuery<(&ExtractedView, &ViewTarget, EyeOrMonitor)>,
    (showing, head, renderer): (Res<Showing>, Res<Head>, Res<Renderer>),
    mut painter: Local<Option<Painter>>,
    mut context: RenderContext,
) {
    let (view, target, (eye, monitor)) = view.into_inner();
    let painter = painter.get_or_insert_with(|| Painter {
        window: WindowPass::new(&renderer),
        uploaded: None,
        street_camera: None,
        drawn: None,
    });
    let view_px = view.viewport.zw().as_vec2();
    let (placement, eye_in_room) = match eye {
        // Bevy has already cleared the other eye to black.
        Some(XrCamera(index)) if showing.eye.is_some_and(|eye| eye as u32 != *index) => return,
        Some(XrCamera(index)) => {
            // The runtime has located this eye again since the frame began.
            let (_, rotation, position_m) = view.world_from_view.to_scale_rotation_translation();
            let head_from_eye = head.eyes[*index as usize].rotation;
            let placement =
                Placement::before_eye(view.clip_from_view, head_from_eye, showing.width_deg);
            (placement, Pose { position_m, rotation: rotation * head_from_eye.inverse() })
        }
        None => {
            let area_px = monitor
                .and_then(|monitor| monitor.area_px)
                .unwrap_or(Rect::from_corners(Vec2::ZERO, view_px));
            match showing.content {
                Content::Viewport(..) => {
                    (Placement::filling(area_px.center(), area_px.size(), view_px), head.pose)
                }
                _ => (
                    Placement::on_monitor(area_px.center(), area_px.size().min_element(), view_px),
                    head.pose,
                ),
            }
        }
    };
    let picture = match &showing.content {
        Content::Black => painter.window.upload(&RgbaImage::new(1, 1)),
        Content::Picture(picture) => painter.upload(picture),
        Content::Street(..) if monitor.is_some_and(|monitor| monitor.is_mirror) => {
            match &painter.street_camera {
                Some(camera) => camera.colour.clone(),
                None => return,
            }
        }
        Content::Street(mesh, street_from_room) => {
            let intrinsics = Intrinsics::from_field_deg(
                UVec2::splat(placement.side_px(view_px).round() as u32),
                showing.width_deg,
            );
            painter.street(
                &renderer,
                context.command_encoder(),
                (mesh.clone(), *street_from_room * eye_in_room),
                intrinsics,
            )
        }
        Content::Viewport(mesh, pose, intrinsics) => {
            painter.street(&renderer, context.command_encoder(), (mesh.clone(), *pose), *intrinsics)
        }
    };
    let mut pass = context.command_encoder().begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(target.get_unsampled_color_attachment())],
        ..default()
    });
    painter.window.draw(
        &mut pass,
        target.main_texture_format(),
        &picture,
        &placement.with_tick(showing.tick_deg),
    );
}

impl Painter {
    fn upload(&mut self, picture: &Arc<RgbaImage>) -> wgpu::TextureView {
        self.uploaded.take_if(|(uploaded, _)| !Arc::ptr_eq(uploaded, picture));
        self.uploaded
            .get_or_insert_with(|| (picture.clone(), self.window.upload(picture)))
            .1
            .clone()
    }

    /// Draws the street, unless the last picture still holds. A GPU takes four samples for each pixel.
    fn street(
        &mut self,
        renderer: &Renderer,
        encoder: &mut wgpu::CommandEncoder,
        scene: (Arc<StreetMesh>, Pose),
        intrinsics: Intrinsics,
    ) -> wgpu::TextureView {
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
        if is_resized
            || self.drawn.as_ref().is_none_or(|(mesh, pose, moves)| {
                !Arc::ptr_eq(mesh, &scene.0) || *pose != scene.1 || *moves != mesh.moves()
            })
        {
            camera.draw(encoder, &scene.0, scene.1);
            self.drawn = Some((scene.0.clone(), scene.1, scene.0.moves()));
        }
        camera.colour.clone()
    }
}
