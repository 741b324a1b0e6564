//! Handing each frame to the headset, as one quad that the runtime holds before the head.
//!
//! A runtime holds a projection layer still in the room, so on every repeated frame the view would
//! slide against the head. A quad in `VIEW` space stays in place however late the next frame is.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use bevy::render::extract_resource::ExtractResourcePlugin;
use bevy::render::{Render, RenderApp};
use bevy_mod_openxr::environment_blend_mode::OxrEnvironmentBlendModes;
use bevy_mod_openxr::helper_traits::ToVector3f;
use bevy_mod_openxr::init::should_run_frame_loop;
use bevy_mod_openxr::layer_builder::{CompositionLayer, SwapchainSubImage};
use bevy_mod_openxr::render::wait_frame;
use bevy_mod_openxr::resources::{
    OxrCurrentSessionConfig, OxrFrameState, OxrFrameStream, OxrSwapchain, OxrSwapchainImages,
};
use bevy_mod_openxr::spaces::OxrSpaceExt;
use bevy_mod_xr::session::{XrFirst, XrHandleEvents, XrRenderSystems};
use openxr::{EyeVisibility, sys};

use super::tracking::HeadSpace;
use crate::app::game::display::{Painter, Showing, Submitted};
use crate::app::game::head::TrackedHead;
use crate::frame::Eye;
use crate::world::render::{Renderer, WITH_TICK, WindowArea};

/// So far away that both eyes see a card in nearly one direction.
const DISTANCE_M: f32 = 10.0;
/// The quad has this many pixels across each of the display's, since the runtime resamples it.
const OVERSAMPLING: f32 = 2.0;

/// Takes the place of the OpenXR plugin's own rendering.
pub(super) fn plugin(app: &mut App) {
    let wait_frame = wait_frame.run_if(should_run_frame_loop).in_set(XrHandleEvents::FrameLoop);
    app.add_systems(XrFirst, wait_frame).add_plugins((
        ExtractResourcePlugin::<OxrFrameState>::default(),
        ExtractResourcePlugin::<HeadSpace>::default(),
    ));
    // This set runs before any desktop window is touched, so a slow one cannot hold the frame up.
    let submit = submit_frame.run_if(should_run_frame_loop).in_set(XrRenderSystems::PreRender);
    app.sub_app_mut(RenderApp).add_systems(Render, submit);
}

/// The runtime's side of a frame.
#[derive(SystemParam)]
struct Runtime<'w> {
    stream: ResMut<'w, OxrFrameStream>,
    swapchain: ResMut<'w, OxrSwapchain>,
    images: Res<'w, OxrSwapchainImages>,
    config: Res<'w, OxrCurrentSessionConfig>,
    frame: Res<'w, OxrFrameState>,
    blend_modes: Res<'w, OxrEnvironmentBlendModes>,
    head_space: Res<'w, HeadSpace>,
}

/// The sizes of one frame's quad, which holds the window and the goal's tick around it.
struct QuadSize {
    /// The window's width on the headset's display.
    window_px: f32,
    /// The quad's width in the swapchain's image, of which it takes the top left corner.
    side_px: f32,
    /// The quad's width at [`DISTANCE_M`].
    side_m: f32,
}

impl QuadSize {
    fn new(showing: &Showing, head: &TrackedHead, image_px: Vec2) -> Self {
        // A black view has no width of its own.
        let window_deg = showing.width_deg.max(1.0);
        let window_tangents = 2.0 * (window_deg / 2.0).to_radians().tan();
        let window_px = window_tangents * image_px.y / head.field_tangents;
        Self {
            window_px,
            side_px: (OVERSAMPLING * WITH_TICK * window_px).round().min(image_px.min_element()),
            side_m: WITH_TICK * window_tangents * DISTANCE_M,
        }
    }
}

fn submit_frame(
    mut runtime: Runtime,
    showing: Res<Showing>,
    head: Res<TrackedHead>,
    renderer: Res<Renderer>,
    mut painter: ResMut<Painter>,
    submitted: Res<Submitted>,
) -> Result {
    let display_time = runtime.frame.predicted_display_time;
    let blend_mode = runtime.blend_modes.blend_mode();
    runtime.stream.begin()?;
    if !runtime.frame.should_render {
        return Ok(runtime.stream.end(display_time, blend_mode, &[])?);
    }
    let image_px = runtime.config.resolution.as_vec2();
    let size = QuadSize::new(&showing, &head, image_px);
    let centre_px = Vec2::splat(size.side_px / 2.0);
    let area = WindowArea::filling(centre_px, Vec2::splat(size.side_px / WITH_TICK), image_px);
    let area = area.with_tick(showing.tick_deg);

    let image = runtime.acquire_image()?;
    renderer.submit(|encoder| {
        let picture =
            painter.picture(encoder, &showing, head.seeing_eye(showing.eye), size.window_px);
        painter.window.draw_on_black(encoder, &image, &picture, &area);
    });
    runtime.swapchain.release_image()?;

    let quad =
        Quad { layer: runtime.layer(&size, showing.eye, &head), swapchain: &runtime.swapchain };
    runtime.stream.end(display_time, blend_mode, &[&quad])?;
    submitted.note_now();
    Ok(())
}

impl Runtime<'_> {
    /// The swapchain's next image. It has a layer for each eye, and the quad needs only one.
    fn acquire_image(&mut self) -> Result<wgpu::TextureView> {
        let image = &self.images[self.swapchain.acquire_image()? as usize];
        self.swapchain.wait_image(openxr::Duration::INFINITE)?;
        Ok(image.create_view(&wgpu::TextureViewDescriptor {
            dimension: Some(wgpu::TextureViewDimension::D2),
            array_layer_count: Some(1),
            ..default()
        }))
    }

    /// A quad straight ahead of the seeing eye, which only that eye sees. Without one, both do.
    fn layer(
        &self,
        size: &QuadSize,
        eye: Option<Eye>,
        head: &TrackedHead,
    ) -> sys::CompositionLayerQuad {
        let eye_m = eye.map_or(Vec3::ZERO, |eye| head.eyes[eye as usize].position_m);
        let corner = openxr::Rect2Di {
            offset: openxr::Offset2Di { x: 0, y: 0 },
            extent: openxr::Extent2Di { width: size.side_px as i32, height: size.side_px as i32 },
        };
        sys::CompositionLayerQuad {
            ty: sys::CompositionLayerQuad::TYPE,
            next: std::ptr::null(),
            layer_flags: openxr::CompositionLayerFlags::EMPTY,
            space: self.head_space.0.as_raw_openxr_space(),
            eye_visibility: match eye {
                None => EyeVisibility::BOTH,
                Some(Eye::Left) => EyeVisibility::LEFT,
                Some(Eye::Right) => EyeVisibility::RIGHT,
            },
            sub_image: SwapchainSubImage::new()
                .swapchain(&self.swapchain)
                .image_rect(corner)
                .into_raw(),
            pose: openxr::Posef {
                orientation: openxr::Quaternionf::IDENTITY,
                position: (eye_m + Vec3::NEG_Z * DISTANCE_M).to_vector3f(),
            },
            size: openxr::Extent2Df { width: size.side_m, height: size.side_m },
        }
    }
}

/// A flat layer, which the OpenXR plugin has no type for.
struct Quad<'a> {
    layer: sys::CompositionLayerQuad,
    swapchain: &'a OxrSwapchain,
}

// SAFETY: `header` gives a whole `XrCompositionLayerQuad`, with its `type` set.
unsafe impl<'a> CompositionLayer<'a> for Quad<'a> {
    fn swapchain(&self) -> Option<&'a OxrSwapchain> {
        Some(self.swapchain)
    }

    fn header(&self) -> &sys::CompositionLayerBaseHeader {
        // SAFETY: OpenXR lays out every layer so that it begins with this header.
        unsafe { &*std::ptr::from_ref(&self.layer).cast() }
    }
}
