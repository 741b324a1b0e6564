//! OpenXR: finding the headset, following the head, and reading the controllers.

mod controllers;
mod gaze;
mod layer;
mod tracking;

use anyhow::Context;
use bevy::app::PluginGroupBuilder;
use bevy::prelude::*;
use bevy_mod_openxr::exts::OxrExtensions;
use bevy_mod_openxr::features::handtracking::HandTrackingPlugin;
use bevy_mod_openxr::init::OxrInitPlugin;
use bevy_mod_openxr::render::OxrRenderPlugin;
use bevy_mod_openxr::types::AppInfo;
use bevy_mod_xr::session::XrState;

use super::failure::or_exit;
use super::head::TrackedHead;

const INSTALL_A_RUNTIME: &str = "install and start an OpenXR runtime (SteamVR, Meta Quest Link, \
                                 WiVRn or Monado), and make it the active one";

/// The names of the headset and its runtime, or else what to install.
pub fn probe(needs_gaze: bool) -> anyhow::Result<String> {
    #[cfg(windows)]
    let entry = openxr::Entry::linked();
    // SAFETY: this loads the system's own OpenXR loader, as the plugin is about to.
    #[cfg(not(windows))]
    let entry = unsafe { openxr::Entry::load() }.ok().with_context(|| {
        format!(
            "found no OpenXR loader; install it (Debian and Ubuntu: libopenxr-loader1 and \
             libopenxr-dev), then {INSTALL_A_RUNTIME}"
        )
    })?;
    let application = openxr::ApplicationInfo { application_name: "phosnav", ..Default::default() };
    let mut extensions = openxr::ExtensionSet::default();
    extensions.ext_eye_gaze_interaction = needs_gaze
        && entry.enumerate_extensions().is_ok_and(|offered| offered.ext_eye_gaze_interaction);
    let instance = entry
        .create_instance(&application, &extensions, &[])
        .with_context(|| format!("found no working OpenXR runtime; {INSTALL_A_RUNTIME}"))?;
    let runtime = instance.properties()?;
    // Its source says that it ignores a quad's `eyeVisibility`, and no call would reveal that.
    anyhow::ensure!(
        !runtime.runtime_name.starts_with("VirtualDesktop"),
        "Virtual Desktop's own OpenXR runtime would show the view to both eyes; choose SteamVR as \
         the OpenXR runtime in its Streamer"
    );
    let system = instance.system(openxr::FormFactor::HEAD_MOUNTED_DISPLAY).with_context(|| {
        format!("{} has no headset; connect one and wake it", runtime.runtime_name)
    })?;
    let headset = instance.system_properties(system)?.system_name;
    anyhow::ensure!(
        !needs_gaze || gaze::has_tracker(&instance, system),
        "the gaze \"live\" needs an eye tracker, and {headset} offers none through {}; switch eye tracking on there, or use a recording",
        runtime.runtime_name
    );
    Ok(format!("{headset}, {} {}", runtime.runtime_name, runtime.runtime_version))
}

pub(super) fn with_openxr(plugins: PluginGroupBuilder, needs_gaze: bool) -> PluginGroupBuilder {
    let mut exts = OxrExtensions::default();
    exts.ext_user_presence = true;
    // Runtimes ask the wearer for leave to track their eyes.
    exts.ext_eye_gaze_interaction = needs_gaze;
    let app_info = AppInfo { name: "phosnav".into(), ..default() };
    bevy_mod_openxr::add_xr_plugins(plugins)
        .disable::<HandTrackingPlugin>()
        .disable::<OxrRenderPlugin>()
        .set(OxrInitPlugin { app_info, exts, ..default() })
}

pub(super) fn add_to(app: &mut App, name: String) {
    app.world_mut().resource_mut::<TrackedHead>().headset = Some(name);
    app.add_systems(First, require_headset.pipe(or_exit));
    if *app.world().resource::<XrState>() != XrState::Unavailable {
        app.add_plugins((tracking::plugin, layer::plugin, controllers::plugin, gaze::plugin));
    }
}

/// The plugin would carry on at the desktop, and the data would pass for a headset's.
fn require_headset(state: Res<XrState>) -> anyhow::Result<()> {
    match *state {
        XrState::Unavailable => {
            anyhow::bail!("the OpenXR runtime cannot draw with Vulkan on this machine's GPU")
        }
        XrState::Exiting { .. } => anyhow::bail!("the link to the headset has ended"),
        _ => Ok(()),
    }
}
