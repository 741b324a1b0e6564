//! The editor's menus, their shortcuts, and the dialogs that they open.

use std::path::{Path, PathBuf};

use bevy_egui::egui::{self, Key, KeyboardShortcut, Modifiers, Ui};
use egui_file_dialog::{DialogState, FileDialog};
use glam::DVec2;

use super::viewport::{SNAP_M, Tool};
use super::{Editor, Orbit};
use crate::app::editor::{Edit, OpenFile, Piece, Pose2};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Command {
    New,
    Open,
    Import,
    Save,
    SaveAs,
    Quit,
    Undo,
    Redo,
    Duplicate,
    Delete,
    SelectAll,
    Deselect,
    Move,
    Turn,
    Scale,
    Snap,
    TopView,
    Frame,
    Walk,
    PickModel,
}

pub(super) enum Dialog {
    /// Asks about unsaved work, before a command that would drop it.
    Unsaved(Command),
    /// Picks a file for a command, and perhaps goes on with another.
    File(Box<FileDialog>, Command, Option<Command>),
}

type Entry = (Command, &'static str, Modifiers, Key);
const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = CTRL.plus(Modifiers::SHIFT);
const PLAIN: Modifiers = Modifiers::NONE;

const MENUS: [(&str, &[Entry]); 3] = [
    (
        "File",
        &[
            (Command::New, "New", CTRL, Key::N),
            (Command::Open, "Open…", CTRL, Key::O),
            (Command::Import, "Import from Dawn Pilot…", CTRL, Key::I),
            (Command::Save, "Save", CTRL, Key::S),
            (Command::SaveAs, "Save as…", CTRL_SHIFT, Key::S),
            (Command::Quit, "Quit", CTRL, Key::Q),
        ],
    ),
    (
        "Edit",
        &[
            (Command::Undo, "Undo", CTRL, Key::Z),
            (Command::Redo, "Redo", CTRL_SHIFT, Key::Z),
            (Command::Duplicate, "Duplicate", CTRL, Key::D),
            (Command::Delete, "Delete", PLAIN, Key::Delete),
            (Command::SelectAll, "Select all", CTRL, Key::A),
            (Command::Deselect, "Select nothing", PLAIN, Key::Escape),
        ],
    ),
    (
        "View",
        &[
            (Command::TopView, "Top view", PLAIN, Key::T),
            (Command::Frame, "Show the selection", PLAIN, Key::F),
        ],
    ),
];
const TOOLBAR: [Entry; 5] = [
    (Command::Move, "Move", PLAIN, Key::W),
    (Command::Turn, "Turn", PLAIN, Key::E),
    (Command::Scale, "Scale", PLAIN, Key::R),
    (Command::Snap, "Snap", PLAIN, Key::G),
    (Command::Walk, "Walk it", PLAIN, Key::F5),
];
const ALSO: [Entry; 2] =
    [(Command::Redo, "", CTRL, Key::Y), (Command::Delete, "", PLAIN, Key::Backspace)];

pub(super) fn shortcuts(context: &egui::Context, editor: &mut Editor) {
    if editor.dialog.is_some() || editor.gesture.is_some() {
        return;
    }
    let entries = || MENUS.iter().flat_map(|(_, entries)| *entries).chain(&TOOLBAR).chain(&ALSO);
    // In the order of the presses, however many one frame has.
    for event in context.input(|input| input.events.clone()) {
        let egui::Event::Key { key, modifiers, pressed: true, .. } = event else { continue };
        let nudges = [
            (Key::ArrowLeft, DVec2::NEG_X),
            (Key::ArrowRight, DVec2::X),
            (Key::ArrowUp, DVec2::NEG_Y),
            (Key::ArrowDown, DVec2::Y),
        ];
        let entry = entries().find(|entry| entry.3 == key && modifiers.matches_exact(entry.2));
        let command = entry.map(|entry| entry.0);
        if let Some(field) = editor.typing_in {
            // A field keeps the keys that edit text.
            use Command::*;
            let Some(New | Open | Import | Save | SaveAs | Quit | Walk) = command else { continue };
            context.memory_mut(|memory| memory.surrender_focus(field));
        }
        if let Some(command) = command {
            editor.run(command);
        } else if let Some((_, direction)) = nudges.into_iter().find(|(arrow, _)| *arrow == key) {
            editor
                .file
                .document
                .edit(&Edit::Move(direction * if editor.is_snapping { SNAP_M } else { 0.01 }));
        }
        editor.file.document.end_step();
    }
}

pub(super) fn menu_bar(ui: &mut Ui, editor: &mut Editor) {
    egui::MenuBar::new().ui(ui, |ui| {
        for (title, entries) in MENUS {
            ui.menu_button(title, |ui| {
                for &(command, label, modifiers, key) in entries {
                    let shortcut = ui.ctx().format_shortcut(&KeyboardShortcut::new(modifiers, key));
                    if ui.add(egui::Button::new(label).shortcut_text(shortcut)).clicked() {
                        editor.run(command);
                    }
                }
            });
        }
        for (command, label, _, key) in TOOLBAR {
            if !matches!(command, Command::Turn | Command::Scale) {
                ui.separator();
            }
            let is_on = matches!(
                (command, &editor.tool),
                (Command::Move, Tool::Move)
                    | (Command::Turn, Tool::Turn)
                    | (Command::Scale, Tool::Scale)
            );
            let is_on = is_on || (command == Command::Snap && editor.is_snapping);
            if ui.selectable_label(is_on, format!("{label} ({})", key.name())).clicked() {
                editor.run(command);
            }
        }
        let name = |index: usize| editor.conditions[index].name.clone();
        egui::ComboBox::from_id_salt("condition").show_index(
            ui,
            &mut editor.condition,
            editor.conditions.len(),
            name,
        );
    });
}

pub(super) fn dialog(context: &egui::Context, editor: &mut Editor) {
    match editor.dialog.take() {
        Some(Dialog::Unsaved(next)) => ask_about_unsaved(context, editor, next),
        Some(Dialog::File(mut dialog, command, next)) => {
            match dialog.update(context).state().clone() {
                DialogState::Picked(path) => {
                    editor.picked(command, path);
                    next.filter(|_| !editor.file.is_unsaved()).inspect(|&next| editor.run(next));
                }
                DialogState::Open => editor.dialog = Some(Dialog::File(dialog, command, next)),
                _ => {}
            }
        }
        None => {}
    }
}

fn ask_about_unsaved(context: &egui::Context, editor: &mut Editor, next: Command) {
    let modal = egui::Modal::new("unsaved".into()).show(context, |ui| {
        ui.heading("Save your changes first?");
        ui.add_space(8.0);
        let saves = ui.input(|input| input.key_pressed(Key::Enter));
        ui.horizontal(|ui| {
            [
                ui.button("Save (Enter)").clicked() || saves,
                ui.button("Discard them").clicked(),
                ui.button("Cancel (Esc)").clicked(),
            ]
        })
        .inner
    });
    match modal.inner {
        [true, ..] if editor.file.path().is_none() => editor.pick_file(Command::SaveAs, Some(next)),
        [true, ..] => {
            editor.run(Command::Save);
            if !editor.file.is_unsaved() {
                editor.run(next);
            }
        }
        [_, true, _] => editor.leave_for(next),
        [.., is_cancelled] if is_cancelled || modal.should_close() => {}
        _ => editor.dialog = Some(Dialog::Unsaved(next)),
    }
}

impl Editor {
    pub(super) fn run(&mut self, command: Command) {
        self.file.keep_safe();
        let (is_unsaved, document) = (self.file.is_unsaved(), &mut self.file.document);
        match command {
            Command::New | Command::Open | Command::Import | Command::Quit if is_unsaved => {
                self.dialog = Some(Dialog::Unsaved(command))
            }
            Command::New | Command::Open | Command::Import | Command::Quit => {
                self.leave_for(command)
            }
            Command::Save => match self.file.path().map(Path::to_owned) {
                Some(path) => self.picked(command, path),
                None => self.pick_file(Command::SaveAs, None),
            },
            Command::SaveAs | Command::PickModel => self.pick_file(command, None),
            Command::Undo => _ = document.undo(),
            Command::Redo => _ = document.redo(),
            Command::Duplicate => document.edit(&Edit::Duplicate),
            Command::Delete => document.edit(&Edit::Delete),
            Command::SelectAll => document.select(document.scenario().items()),
            Command::Deselect if matches!(self.tool, Tool::Place(_)) => self.tool = Tool::Move,
            Command::Deselect => document.select([]),
            Command::Move => self.tool = Tool::Move,
            Command::Turn => self.tool = Tool::Turn,
            Command::Scale => self.tool = Tool::Scale,
            Command::Snap => self.is_snapping ^= true,
            Command::TopView => self.orbit.is_top_view ^= true,
            Command::Frame => self.frame_selection(),
            Command::Walk => self.wants_walk = true,
        }
    }

    pub(super) fn frame_selection(&mut self) {
        let (scenario, selection) = (self.file.document.scenario(), self.file.document.selection());
        let (middle_m, whole) =
            (Pose2::middle_m(scenario, selection), Orbit::over(&scenario.ground));
        let reach_m = selection.iter().map(|&item| {
            Pose2::of(scenario, item).at_m.distance(middle_m) + self.size_m(item).max_element()
        });
        (self.orbit.focus_m, self.orbit.distance_m) = match reach_m.max_by(f64::total_cmp) {
            Some(reach_m) => (
                middle_m.as_vec2().clamp_length_max(2000.0),
                (3.5 * reach_m as f32).clamp(20.0, 4000.0),
            ),
            None => (whole.focus_m, whole.distance_m),
        };
    }

    /// Goes on with a command that drops what is open.
    fn leave_for(&mut self, command: Command) {
        match command {
            Command::New => self.open(None),
            Command::Quit => {
                self.file.discard();
                self.wants_exit = true;
            }
            _ => self.pick_file(command, None),
        }
    }

    fn open(&mut self, path: Option<&Path>) {
        match OpenFile::open(path, &self.recovery_folder) {
            Ok(file) => {
                std::mem::replace(&mut self.file, file).discard();
                (self.orbit, self.tool) =
                    (Orbit::over(&self.file.document.scenario().ground), Tool::Move);
                self.builder.built = None;
            }
            Err(error) => self.file.notices.push(error.to_string()),
        }
    }

    fn pick_file(&mut self, command: Command, next: Option<Command>) {
        let (kind, extensions) = if command == Command::PickModel {
            ("glTF", vec!["glb", "gltf"])
        } else {
            ("JSON", vec!["json"])
        };
        let dialog = FileDialog::new()
            .initial_directory(self.file.folder())
            .add_file_filter_extensions(kind, extensions)
            .default_file_filter(kind)
            .add_save_extension("JSON", "json")
            .default_save_extension("JSON");
        let mut dialog = dialog.default_file_name(&format!(
            "{}.json",
            self.file.document.scenario().name.replace(['/', '\\'], "_")
        ));
        if command == Command::SaveAs {
            dialog.save_file()
        } else {
            dialog.pick_file()
        }
        self.dialog = Some(Dialog::File(Box::new(dialog), command, next));
    }

    fn picked(&mut self, command: Command, path: PathBuf) {
        match command {
            Command::PickModel => self.tool = Tool::Place(Piece::Model(self.file.relative(&path))),
            Command::Save | Command::SaveAs => {
                let before = self.file.notices.len();
                let notice = self.file.save_as(&path).map_or_else(
                    |error| format!("It is not saved: {error}"),
                    |()| format!("Saved {}", path.display()),
                );
                self.file.notices.insert(before, notice);
            }
            _ => self.open(Some(&path)),
        }
    }
}
