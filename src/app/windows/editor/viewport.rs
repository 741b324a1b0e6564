//! What the mouse does in the view: placing, selecting, dragging and moving the camera.

use bevy_egui::egui::{PointerButton, Pos2, Rect, Response, Sense, Ui};
use glam::{DVec2, Vec3, Vec3Swizzles};

use super::gizmo::{self, GizmoDrag};
use super::orbit::Lens;
use super::{Editor, overlay};
use crate::app::editor::{Edit, GroundPose, Piece};
use crate::world::scenario::Item;

const SNAP_M: f64 = 0.25;
/// The start and the goals are hit within this many points of their centre, however far away.
const MARKER_POINTS: f32 = 12.0;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Tool {
    Move,
    Turn,
    Scale,
    Place(Piece),
}

/// What the left button is doing.
pub(super) enum Gesture {
    /// Dragging the selection: where it was grabbed, and where the grabbed item stood.
    Move { grab_m: Vec3, anchor_m: DVec2 },
    /// Drawing a box around things.
    Band(Pos2),
    /// Drawing out a structure from this corner.
    Outline(DVec2),
    /// Turning or scaling the selection.
    Gizmo(GizmoDrag),
}

pub(super) fn show(ui: &mut Ui, editor: &mut Editor) -> Lens {
    let response = ui.allocate_rect(ui.available_rect_before_wrap(), Sense::click_and_drag());
    move_camera(ui, &response, editor);
    let lens = editor.orbit.lens(response.rect);
    let gizmo = gizmo::run(ui, &response, &lens, editor);
    if !editor.gizmo.is_focused() || gizmo.is_none() {
        use_pointer(ui, &response, &lens, editor);
    }
    if !ui.input(|input| input.pointer.primary_down()) {
        editor.gesture = None;
    }
    let painter = ui.painter_at(response.rect);
    overlay::draw(&painter, &lens, editor, response.hover_pos());
    if let Some(mesh) = gizmo {
        painter.add(mesh);
    }
    lens
}

/// Whether the keys are held that add to the selection, or keep a tool after it is used.
pub(super) fn is_adding(ui: &Ui) -> bool {
    ui.input(|input| input.modifiers.shift || input.modifiers.command)
}

fn move_camera(ui: &Ui, response: &Response, editor: &mut Editor) {
    let orbit = &mut editor.orbit;
    let drag = response.drag_delta();
    let Some(at) = response.hover_pos().or(response.interact_pointer_pos()) else { return };
    let is_right = response.dragged_by(PointerButton::Secondary);
    let right_pans = orbit.is_top_view || ui.input(|input| input.modifiers.shift);
    if response.dragged_by(PointerButton::Middle) || (is_right && right_pans) {
        orbit.pan(&orbit.lens(response.rect), at - drag, at);
    } else if is_right {
        orbit.turn(drag);
    }
    let factor = ui.input(|input| (input.smooth_scroll_delta.y / 250.0).exp() * input.zoom_delta());
    if factor != 1.0 {
        orbit.zoom(response.rect, at, factor);
    }
}

fn use_pointer(ui: &Ui, response: &Response, lens: &Lens, editor: &mut Editor) {
    let is_adding = is_adding(ui);
    let origin = ui.input(|input| input.pointer.press_origin());
    let Some(at) = response.interact_pointer_pos() else { return };
    if response.drag_started_by(PointerButton::Primary) {
        editor.gesture = begin(editor, lens, origin.unwrap_or(at), is_adding);
    }
    let has_stopped = response.drag_stopped_by(PointerButton::Primary);
    let ground_m = lens.ground_m(at).map(|at_m| editor.snapped(at_m));
    match (&editor.gesture, editor.tool.clone()) {
        (&Some(Gesture::Move { grab_m, anchor_m }), _) => {
            if let Some(at_m) = lens.level_m(at, grab_m.y) {
                let to_m = editor.snapped(anchor_m + at_m - grab_m.xz().as_dvec2());
                editor.file.document.edit_instead(&Edit::Move(to_m - anchor_m));
            }
        }
        (&Some(Gesture::Band(from)), _) if has_stopped => {
            select_within(editor, lens, Rect::from_two_pos(from, at), is_adding)
        }
        (&Some(Gesture::Outline(from_m)), Tool::Place(Piece::Structure(kind, _)))
            if has_stopped =>
        {
            if let Some(to_m) = ground_m {
                let size_m = (to_m - from_m).abs().max(DVec2::splat(0.2));
                place(editor, Piece::Structure(kind, size_m), from_m.midpoint(to_m), is_adding);
            }
        }
        (None, Tool::Place(piece)) if response.clicked() || has_stopped => {
            if let Some(at_m) = ground_m {
                place(editor, piece, at_m, is_adding);
            }
        }
        (None, _) if response.clicked() => match pick(editor, lens, at) {
            Some((item, _)) => editor.file.document.click(item, is_adding),
            None if is_adding => {}
            None => editor.file.document.select([]),
        },
        _ => {}
    }
}

fn place(editor: &mut Editor, piece: Piece, at_m: DVec2, keeps_tool: bool) {
    editor.file.document.edit(&Edit::Place(piece, at_m));
    if !keeps_tool && editor.tool != Tool::Place(Piece::Waypoint) {
        editor.tool = Tool::Move;
    }
}

/// The gesture that a drag from this point makes.
fn begin(editor: &mut Editor, lens: &Lens, at: Pos2, is_adding: bool) -> Option<Gesture> {
    if let Tool::Place(piece) = &editor.tool {
        return lens
            .ground_m(at)
            .filter(|_| matches!(piece, Piece::Structure(..)))
            .map(|at_m| Gesture::Outline(editor.snapped(at_m)));
    }
    let picked = pick(editor, lens, at);
    let document = &mut editor.file.document;
    // Floors lie under everything, so one is dragged only once it is selected.
    let is_floor = |item| match item {
        Item::Structure(index) => document.scenario().structures[index].kind.is_floor(),
        _ => false,
    };
    match picked.filter(|(item, _)| !is_floor(*item) || document.selection().contains(item)) {
        Some((item, grab_m)) => {
            if !document.selection().contains(&item) {
                document.click(item, is_adding);
            }
            Some(Gesture::Move { grab_m, anchor_m: GroundPose::of(document.scenario(), item).at_m })
        }
        None => Some(Gesture::Band(at)),
    }
}

/// The item under the pointer, and the point at which it is hit.
fn pick(editor: &Editor, lens: &Lens, at: Pos2) -> Option<(Item, Vec3)> {
    let scenario = editor.file.document.scenario();
    let place_m = |item| overlay::lifted(GroundPose::of(scenario, item).at_m, 0.0);
    let mut markers = scenario.items().filter(|item| item.is_marker());
    let marker = markers.find(|&item| {
        lens.point(place_m(item)).is_some_and(|centre| centre.distance(at) < MARKER_POINTS)
    });
    if let Some(item) = marker {
        return Some((item, place_m(item)));
    }
    let street = editor.street()?;
    let origin_m = lens.pose.position_m;
    let ray = lens.ray(at);
    let hits =
        street.things.iter().enumerate().filter_map(|(index, thing)| {
            Some((street.item_of(index)?, thing.hit_m(origin_m, ray)?))
        });
    let (item, distance_m) = hits.min_by(|a, b| a.1.total_cmp(&b.1))?;
    Some((item, origin_m + ray * distance_m))
}

fn select_within(editor: &mut Editor, lens: &Lens, band: Rect, is_adding: bool) {
    let document = &editor.file.document;
    let is_inside = |&item: &Item| {
        overlay::corners_m(editor, item)
            .iter()
            .all(|&at_m| lens.point(overlay::lifted(at_m, 0.0)).is_some_and(|at| band.contains(at)))
    };
    let kept = document.selection().iter().copied().filter(|_| is_adding);
    let items: Vec<_> = document.scenario().items().filter(is_inside).chain(kept).collect();
    editor.file.document.select(items);
}

impl Editor {
    /// The grid to which places are rounded, which is also how far an arrow key nudges.
    pub(super) fn step_m(&self) -> f64 {
        if self.is_snapping { SNAP_M } else { 0.01 }
    }

    pub(super) fn snapped(&self, at_m: DVec2) -> DVec2 {
        (at_m / self.step_m()).round() * self.step_m()
    }
}
