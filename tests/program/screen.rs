//! A virtual X display, with real key presses and screenshots.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use glam::vec2;
use image::RgbImage;
use phosnav::frame::Rect;

use crate::support::{Running, wait_for};

pub struct Screen {
    pub name: String,
    _server: Running,
    /// Software rendering takes every core, so windows take turns.
    _turn: MutexGuard<'static, ()>,
}

impl Screen {
    pub fn new() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let mut server = Command::new("Xvfb");
        server
            .args(["-displayfd", "1", "-noreset", "-screen", "0", "2560x1440x24"])
            .stdout(Stdio::piped());
        let mut server =
            Running(server.stderr(Stdio::null()).spawn().expect("scripts/test installs Xvfb"));
        let number =
            BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { name: format!(":{number}"), _server: server, _turn: turn }
    }

    pub fn start(&self, command: &mut Command) -> Running {
        Running(command.env("DISPLAY", &self.name).spawn().unwrap())
    }

    fn output(&self, program: &str, arguments: &str) -> Vec<u8> {
        Command::new(program)
            .args(arguments.split(' '))
            .env("DISPLAY", &self.name)
            .output()
            .unwrap()
            .stdout
    }

    /// Runs xdotool: "key space", "keydown w".
    pub fn act(&self, arguments: &str) {
        self.output("xdotool", arguments);
    }

    /// Waits for a window whose title matches, puts it on top with the focus, and returns its id.
    pub fn window(&self, title: &str) -> String {
        let id = wait_for(title, || self.find(title));
        self.act(&format!("windowraise {id} windowfocus --sync {id}"));
        id
    }

    pub fn wait_until_closed(&self, title: &str) {
        wait_for("the window to close", || self.find(title).is_none().then_some(()));
    }

    fn find(&self, title: &str) -> Option<String> {
        let ids = self.output("xdotool", &format!("search --onlyvisible --name {title}"));
        String::from_utf8(ids).unwrap().lines().next().map(str::to_owned)
    }

    pub fn photograph(&self, window: &str) -> RgbImage {
        let png = self
            .output("import", &format!("-silent -window {window} -depth 8 -quality 10 png24:-"));
        image::load_from_memory(&png).unwrap().into_rgb8()
    }
}

/// The box around the pixels of a kind.
pub fn bounds(picture: &RgbImage, is_wanted: impl Fn([u8; 3]) -> bool) -> Rect {
    let wanted = picture.enumerate_pixels().filter(|(.., pixel)| is_wanted(pixel.0));
    Rect::bounding(
        wanted.flat_map(|(x, y, _)| [0.0, 1.0].map(|far| vec2(x as f32, y as f32) + far)),
    )
}

pub fn is_amber([red, green, blue]: [u8; 3]) -> bool {
    red > 150 && (100..200).contains(&green) && blue < 10
}
