//! The process's one Bevy app, on the desktop or with a headset.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, PoisonError};

use bevy::log::{Level, LogPlugin};
use bevy::prelude::*;
use bevy::render::RenderApp;
use bevy::render::pipelined_rendering::PipelinedRenderingPlugin;
use bevy::render::renderer::{RenderAdapterInfo, RenderDevice, RenderQueue};
use bevy::window::{ExitCondition, PresentMode};
use bevy::winit::WinitSettings;

use super::{controls, display, headset, live, sound};
use crate::world::render::Renderer;

/// The order of a display frame's work.
#[derive(SystemSet, Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum FrameSystems {
    /// Keys, mouse and gamepad.
    ReadDesktop,
    /// The head's pose, and the controllers.
    ReadHeadset,
    /// A trial that is not being walked moves toward its start signal.
    Prepare,
    /// The trial moves on.
    Walk,
    /// A trial that has ended is written and reported.
    Conclude,
    /// Whatever runs the trials reacts to them.
    Direct,
    /// Sound and haptics.
    Signal,
}

/// While this exists, a request to close a window is left to whoever inserted it.
#[derive(Resource)]
pub struct AsksBeforeClosing;

/// The first thing that went wrong. Later failures tend to be its echoes.
static FAILURE: Mutex<Option<anyhow::Error>> = Mutex::new(None);

fn note_failure(error: anyhow::Error) {
    FAILURE.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(error);
}

/// Ends the app with a system's error: `my_system.pipe(or_exit)`.
pub fn or_exit(In(result): In<anyhow::Result<()>>, mut exit: MessageWriter<AppExit>) {
    if let Err(error) = result {
        note_failure(error);
        exit.write(AppExit::error());
    }
}

/// Whether an exit is the one that Bevy makes for Ctrl+C in the terminal.
pub fn is_ctrl_c(exit: &AppExit) -> bool {
    *exit == AppExit::from_code(130)
}

/// Whether this machine can open a window.
pub fn has_display() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    !cfg!(target_os = "linux") || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

/// Where a participant can be shown something: the desktop, and perhaps a headset.
pub struct Display {
    headset_name: Option<String>,
    needs_gaze: bool,
}

impl Display {
    /// Makes sure of the desktop, and with `xr` of a headset.
    pub fn find(xr: bool) -> anyhow::Result<Self> {
        Self::find_with_gaze(xr, false)
    }

    /// The same, and if it `needs_gaze`, that a headset has an eye tracker.
    pub fn find_with_gaze(xr: bool, needs_gaze: bool) -> anyhow::Result<Self> {
        let headset_name = xr.then(|| headset::probe(needs_gaze)).transpose()?;
        anyhow::ensure!(
            has_display(),
            "there is no display to open a window on; without one, `walk` and `demo` take --headless"
        );
        Ok(Self { headset_name, needs_gaze })
    }
}

/// A window that queues as few frames as it can.
pub fn window(title: &str) -> Window {
    Window {
        title: title.into(),
        present_mode: PresentMode::AutoVsync,
        desired_maximum_frame_latency: std::num::NonZero::new(1),
        ..default()
    }
}

/// Opens a window, and the headset if there is one, and runs until the window closes.
pub fn run(title: &str, display: Display, configure: impl FnOnce(&mut App)) -> anyhow::Result<()> {
    // Bevy and its OpenXR plugin report a missing driver or a lost link by panicking.
    panic::set_hook(Box::new(|panic| {
        let (message, place) = (
            panic.payload_as_str().unwrap_or("unknown"),
            panic.location().map(ToString::to_string),
        );
        note_failure(anyhow::anyhow!(
            "the window, graphics driver or headset failed: {message} ({})",
            place.unwrap_or_default()
        ));
    }));
    let exit = panic::catch_unwind(AssertUnwindSafe(|| {
        let mut app = build(title, display);
        configure(&mut app);
        app.run()
    }));
    drop(panic::take_hook());
    let failure = FAILURE.lock().unwrap_or_else(PoisonError::into_inner).take();
    match exit {
        Ok(AppExit::Success) => Ok(()),
        Ok(exit) if is_ctrl_c(&exit) => anyhow::bail!("stopped by Ctrl+C"),
        _ => Err(failure.unwrap_or_else(|| anyhow::anyhow!("the graphics driver failed"))),
    }
}

fn build(title: &str, Display { headset_name, needs_gaze }: Display) -> App {
    let mut main_window = window(title);
    if headset_name.is_some() {
        // A monitor's refresh must not set a headset's pace.
        main_window.present_mode = PresentMode::AutoNoVsync;
    }
    let window = WindowPlugin {
        primary_window: Some(main_window),
        exit_condition: ExitCondition::OnPrimaryClosed,
        close_when_requested: false,
        ..default()
    };
    let filter = "wgpu=error,bevy_render=error,bevy_mod_openxr=error,bevy_egui=error,winit=error,bevy_winit=error,usvg=error,bevy_audio=error".into();
    // Pipelined rendering would add a display frame to every latency.
    let plugins = DefaultPlugins
        .set(LogPlugin { level: Level::WARN, filter, ..default() })
        .disable::<PipelinedRenderingPlugin>()
        .disable::<bevy::app::PanicHandlerPlugin>();
    let mut app = App::new();
    app.add_plugins(
        if headset_name.is_some() { headset::with_openxr(plugins, needs_gaze) } else { plugins }
            .set(window),
    );
    use FrameSystems::*;
    app.insert_resource(WinitSettings::continuous())
        .add_systems(
            Update,
            bevy::window::close_when_requested.run_if(not(resource_exists::<AsksBeforeClosing>)),
        )
        .configure_sets(
            Update,
            (ReadDesktop, ReadHeadset, Prepare, Walk, Conclude, Direct, Signal).chain(),
        )
        .add_plugins((
            SharedRenderer,
            controls::plugin,
            display::plugin,
            live::plugin,
            sound::plugin,
        ));
    if let Some(name) = headset_name {
        headset::add_to(&mut app, name);
    }
    app
}

/// Gives both of Bevy's worlds a [`Renderer`] on Bevy's own device.
struct SharedRenderer;

impl Plugin for SharedRenderer {
    fn build(&self, _: &mut App) {}

    fn finish(&self, app: &mut App) {
        let world = app.world();
        let renderer = Renderer::new(
            world.resource::<RenderDevice>().wgpu_device().clone(),
            wgpu::Queue::clone(world.resource::<RenderQueue>()),
            wgpu::AdapterInfo::clone(world.resource::<RenderAdapterInfo>()),
        );
        let render_app = app.insert_resource(renderer.clone()).sub_app_mut(RenderApp);
        render_app.insert_resource(display::Painter::new(&renderer)).insert_resource(renderer);
    }
}
