//! Handing each frame to the headset, as one quad that the runtime holds before the head.
//!
//! A runtime holds a projection layer still in the room, so on every repeated frame the view would
//! slide against the head. A quad in `VIEW` space stays in place however late the next frame is.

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
use crate::app::game::controls::Head;
use crate::app::game::display::{Painter, Showing, Submitted};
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

fn submit_frame(
    (mut stream, mut swapchain): (ResMut<OxrFrameStream>, ResMut<OxrSwapchain>),
    (images, config): (Res<OxrSwapchainImages>, Res<OxrCurrentSessionConfig>),
    (frame, blend_modes): (Res<OxrFrameState>, Res<OxrEnvironmentBlendModes>),
    (showing, head, head_space): (Res<Showing>, Res<Head>, Res<HeadSpace>),
    (renderer, mut painter): (Res<Renderer>, ResMut<Painter>),
    submitted: Res<Submitted>,
) -> Result {
    stream.begin()?;
    if !frame.should_render {
        return Ok(stream.end(frame.predicted_display_time, blend_modes.blend_mode(), &[])?);
    }
    // A black view has no width of its own.
    let window_tangents = 2.0 * (showing.width_deg.max(1.0) / 2.0).to_radians().tan();
    let image_px = config.resolution.as_vec2();
    let window_px = window_tangents * image_px.y / head.field_tangents;
    let quad_px = (OVERSAMPLING * WITH_TICK * window_px).round().min(image_px.min_element());

    let image = &images[swapchain.acquire_image()? as usize];
    swapchain.wait_image(openxr::Duration::INFINITE)?;
    let first_layer = image.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(wgpu::TextureViewDimension::D2),
        array_layer_count: Some(1),
        ..default()
    });
    renderer.submit(|encoder| {
        let picture = painter.picture(encoder, &showing, head.seeing_eye(showing.eye), window_px);
        let placement = WindowArea::filling(
            Vec2::splat(quad_px / 2.0),
            Vec2::splat(quad_px / WITH_TICK),
            image_px,
        );
        painter.window.draw_on_black(
            encoder,
            &first_layer,
            &picture,
            &placement.with_tick(showing.tick_deg),
        );
    });
    swapchain.release_image()?;

    let side_px = quad_px as i32;
    let side_m = WITH_TICK * window_tangents * DISTANCE_M;
    let eye_m = showing.eye.map_or(Vec3::ZERO, |eye| head.eyes[eye as usize].position_m);
    let rect = openxr::Rect2Di {
        offset: openxr::Offset2Di { x: 0, y: 0 },
        extent: openxr::Extent2Di { width: side_px, height: side_px },
    };
    let layer = sys::CompositionLayerQuad {
        ty: sys::CompositionLayerQuad::TYPE,
        next: std::ptr::null(),
        layer_flags: openxr::CompositionLayerFlags::EMPTY,
        space: head_space.0.as_raw_openxr_space(),
        eye_visibility: match showing.eye {
            None => EyeVisibility::BOTH,
            Some(Eye::Left) => EyeVisibility::LEFT,
            Some(Eye::Right) => EyeVisibility::RIGHT,
        },
        sub_image: SwapchainSubImage::new().swapchain(&swapchain).image_rect(rect).into_raw(),
        pose: openxr::Posef {
            orientation: openxr::Quaternionf::IDENTITY,
            position: (eye_m + Vec3::NEG_Z * DISTANCE_M).to_vector3f(),
        },
        size: openxr::Extent2Df { width: side_m, height: side_m },
    };
    let quad = Quad { layer, swapchain: &swapchain };
    stream.end(frame.predicted_display_time, blend_modes.blend_mode(), &[&quad])?;
    submitted.note_now();
    Ok(())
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
