//! The palette, the outline, the survey and the status line.

use bevy_egui::egui::{self, Color32, RichText, Ui};
use glam::dvec2;

use super::Editor;
use super::commands::Command;
use super::viewport::Tool;
use crate::app::editor::Piece;
use crate::app::windows::panels::WARNING;
use crate::frame::Class;
use crate::world::scenario::{NEAR_ROUTE_M, StructureKind};

const CAUTION: Color32 = Color32::from_rgb(240, 200, 90);

/// A name from a file, as a label: "potted_plant" is "Potted plant".
pub(super) fn spoken(name: &str) -> String {
    name[..1].to_uppercase() + &name[1..].replace('_', " ")
}

pub(super) fn palette_and_outline(ui: &mut Ui, editor: &mut Editor) {
    use StructureKind::*;
    let structures = [
        (Pavement, 4.0, 12.0),
        (Road, 7.0, 24.0),
        (Wall, 5.0, 0.3),
        (Building, 8.0, 10.0),
        (Kerb, 4.0, 0.2),
    ];
    let objects = Class::ALL.map(|class| (class.name(), Piece::Object(class)));
    let structures = structures.map(|(kind, width_m, length_m)| {
        (kind.name(), Piece::Structure(kind, dvec2(width_m, length_m)))
    });
    let pieces = objects
        .into_iter()
        .chain([("start", Piece::Start), ("goal", Piece::Goal)])
        .chain(structures)
        .chain([("waypoint", Piece::Waypoint), ("trigger", Piece::Trigger)]);
    ui.add_space(4.0);
    ui.strong("Place");
    egui::Grid::new("palette").spacing([4.0, 4.0]).show(ui, |ui| {
        let button = |ui: &mut Ui, label: String, is_on| {
            ui.add_sized([100.0, 22.0], egui::Button::new(label).selected(is_on)).clicked()
        };
        for (index, (name, piece)) in pieces.enumerate() {
            let tool = Tool::Place(piece);
            if button(ui, spoken(name), editor.tool == tool) {
                editor.tool = tool;
            }
            if index % 2 == 1 {
                ui.end_row();
            }
        }
        if button(ui, "Own model…".into(), matches!(editor.tool, Tool::Place(Piece::Model(_)))) {
            editor.run(Command::PickModel);
        }
    });
    ui.separator();
    ui.strong("Outline");
    let scenario = editor.file.document.scenario().clone();
    let names = scenario.item_names();
    egui::ScrollArea::vertical().auto_shrink(false).show_rows(ui, 18.0, names.len(), |ui, rows| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
        for (item, name) in scenario.items().zip(&names).skip(rows.start).take(rows.len()) {
            let label = (name, egui::Atom::grow());
            let row =
                egui::Button::selectable(editor.file.document.selection().contains(&item), label);
            let row = ui.add(row.min_size([ui.available_width(), 18.0].into()));
            if row.clicked() {
                editor.file.document.click(
                    item,
                    ui.input(|input| input.modifiers.shift || input.modifiers.command),
                );
            }
            if row.double_clicked() {
                editor.frame_selection();
            }
        }
    });
}

pub(super) fn survey(ui: &mut Ui, editor: &mut Editor) {
    let Some(survey) = &editor.builder.survey else { return };
    ui.add_space(4.0);
    ui.strong("Optimal path");
    match &survey.difficulty {
        Some(difficulty) => {
            _ = egui::Grid::new("route").show(ui, |ui| {
                for (name, value) in [
                    ("Length".into(), format!("{:.2} m", difficulty.optimal_path_m)),
                    (
                        "Narrowest gap".into(),
                        difficulty.narrowest_gap_m.map_or("none".into(), |m| format!("{m:.2} m")),
                    ),
                    (
                        format!("Obstacles within {NEAR_ROUTE_M} m"),
                        difficulty.obstacles_near_route.to_string(),
                    ),
                ] {
                    ui.label(name);
                    ui.strong(value);
                    ui.end_row();
                }
            })
        }
        None => _ = ui.label("There is none yet."),
    }
    ui.separator();
    ui.strong(if survey.problems.is_empty() {
        "No problems".into()
    } else {
        format!("Problems: {}", survey.problems.len())
    });
    let mut clicked = None;
    egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
        for problem in &survey.problems {
            let text = RichText::new(&problem.message).color(if problem.is_error {
                WARNING
            } else {
                CAUTION
            });
            if ui.add(egui::Button::selectable(false, text).wrap()).clicked() {
                clicked = problem.culprit;
            }
        }
    });
    // The survey may be of a state that had more things.
    if let Some(culprit) = clicked
        .filter(|culprit| editor.file.document.scenario().items().any(|item| item == *culprit))
    {
        editor.file.document.select([culprit]);
        editor.frame_selection();
    }
}

pub(super) fn status(ui: &mut Ui, editor: &mut Editor) {
    let notices = &mut editor.file.notices;
    ui.horizontal(|ui| {
        ui.set_min_height(20.0);
        let hint = match editor.tool {
            Tool::Place(Piece::Structure(..)) => "Click to place it, or drag out its size. Hold Shift to place more; Esc cancels.",
            Tool::Place(Piece::Waypoint) => "Each click adds a waypoint to the selected object. Esc ends.",
            Tool::Place(Piece::Trigger) => "Click where the walker sets off the selected object, which must have waypoints.",
            Tool::Place(_) => "Click to place it. Hold Shift to place more; Esc cancels.",
            _ => "Drag to move, or to draw a box; Shift adds. Right drag orbits, middle drag pans, the wheel zooms.",
        };
        ui.label(hint);
    });
    // Over the view, so that the view does not change size under the pointer.
    notices.drain(..notices.len().saturating_sub(50));
    if !notices.is_empty() {
        let area =
            egui::Area::new("notices".into()).anchor(egui::Align2::LEFT_BOTTOM, [232.0, -36.0]);
        area.show(ui.ctx(), |ui| {
            egui::Frame::popup(ui.style()).show(ui, |ui| {
                ui.set_max_width(600.0);
                egui::ScrollArea::vertical()
                    .max_height(120.0)
                    .stick_to_bottom(true)
                    .show(ui, |ui| notices.iter().for_each(|notice| _ = ui.label(notice)));
                if ui.small_button("Dismiss").clicked() {
                    notices.clear();
                }
            });
        });
    }
}
