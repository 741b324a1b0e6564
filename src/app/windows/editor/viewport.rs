//! What the mouse does in the view: placing, selecting, dragging, the gizmo and the camera.

use bevy_egui::egui::{self, PointerButton, Pos2, Rect, Response, Sense, Ui};
use glam::{DQuat, DVec2, DVec3, Vec3};
use transform_gizmo::math::Transform;
use transform_gizmo::{GizmoConfig, GizmoInteraction, GizmoMode, GizmoOrientation, GizmoVisuals};

use super::orbit::Lens;
use super::{Editor, overlay};
use crate::app::editor::{Edit, Piece, Pose2};
use crate::frame::Attitude;
use crate::world::scenario::Item;

pub(super) const SNAP_M: f64 = 0.25;
const SNAP_DEG: f32 = 15.0;
const SNAP_FACTOR: f32 = 0.1;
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
    /// Using the gizmo: its transform so far, its first heading, and the selection's first sizes.
    Gizmo(Transform, f32, Vec<(Item, DVec3)>),
}

pub(super) fn show(ui: &mut Ui, editor: &mut Editor) -> Lens {
    let response = ui.allocate_rect(ui.available_rect_before_wrap(), Sense::click_and_drag());
    move_camera(ui, &response, editor);
    let lens = editor.orbit.lens(response.rect);
    let gizmo = use_gizmo(ui, &response, &lens, editor);
    if !editor.gizmo.is_focused() || gizmo.is_none() {
        use_pointer(ui, &response, &lens, editor);
    }
    if !ui.input(|input| input.pointer.primary_down()) {
        editor.gesture = None;
    }
    let painter = ui.painter_at(response.rect);
    overlay::draw(&painter, &lens, editor, response.hover_pos());
    gizmo.map(|mesh| painter.add(mesh));
    lens
}

fn move_camera(ui: &Ui, response: &Response, editor: &mut Editor) {
    let (orbit, drag) = (&mut editor.orbit, response.drag_delta());
    let Some(at) = response.hover_pos().or(response.interact_pointer_pos()) else { return };
    let is_right = response.dragged_by(PointerButton::Secondary);
    if response.dragged_by(PointerButton::Middle)
        || (is_right && (orbit.is_top_view || ui.input(|input| input.modifiers.shift)))
    {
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
    let (is_adding, origin) = ui.input(|input| {
        (input.modifiers.shift || input.modifiers.command, input.pointer.press_origin())
    });
    let Some(at) = response.interact_pointer_pos() else { return };
    if response.drag_started_by(PointerButton::Primary) {
        editor.gesture = begin(editor, lens, origin.unwrap_or(at), is_adding);
    }
    let (has_stopped, ground_m) = (
        response.drag_stopped_by(PointerButton::Primary),
        lens.ground_m(at).map(|at_m| editor.snapped(at_m)),
    );
    match (&editor.gesture, editor.tool.clone()) {
        (Some(Gesture::Move { grab_m, anchor_m }), _) => {
            let to_m = lens.level_m(at, grab_m.y).map(|at_m| {
                editor.snapped(anchor_m + at_m - DVec2::new(grab_m.x.into(), grab_m.z.into()))
            });
            to_m.map(|to_m| Edit::Move(to_m - anchor_m))
                .inspect(|edit| editor.file.document.edit_instead(edit));
        }
        (&Some(Gesture::Band(from)), _) if has_stopped => {
            select_within(editor, lens, Rect::from_two_pos(from, at), is_adding)
        }
        (&Some(Gesture::Outline(from_m)), Tool::Place(Piece::Structure(kind, _)))
            if has_stopped =>
        {
            let piece = |to_m: DVec2| {
                Edit::Place(
                    Piece::Structure(kind, (to_m - from_m).abs().max(DVec2::splat(0.2))),
                    from_m.midpoint(to_m),
                )
            };
            ground_m.map(piece).inspect(|edit| place(editor, edit, is_adding));
        }
        (None, Tool::Place(piece)) if response.clicked() || has_stopped => {
            ground_m.inspect(|&at_m| place(editor, &Edit::Place(piece, at_m), is_adding));
        }
        (None, _) if response.clicked() => match pick(editor, lens, at) {
            Some((item, _)) => editor.file.document.click(item, is_adding),
            None if is_adding => {}
            None => editor.file.document.select([]),
        },
        _ => {}
    }
}

fn place(editor: &mut Editor, edit: &Edit, keeps_tool: bool) {
    editor.file.document.edit(edit);
    if !keeps_tool && editor.tool != Tool::Place(Piece::Waypoint) {
        editor.tool = Tool::Move;
    }
}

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
    let is_floor = |item| matches!(item, Item::Structure(index) if document.scenario().structures[index].kind.is_floor());
    match picked.filter(|(item, _)| !is_floor(*item) || document.selection().contains(item)) {
        Some((item, grab_m)) => {
            if !document.selection().contains(&item) {
                document.click(item, is_adding);
            }
            Some(Gesture::Move { grab_m, anchor_m: Pose2::of(document.scenario(), item).at_m })
        }
        None => Some(Gesture::Band(at)),
    }
}

/// The item under the pointer, and the point at which it is hit.
fn pick(editor: &Editor, lens: &Lens, at: Pos2) -> Option<(Item, Vec3)> {
    let scenario = editor.file.document.scenario();
    let place_m = |item| overlay::lifted(Pose2::of(scenario, item).at_m, 0.0);
    let mut markers = scenario.items().filter(|item| item.is_marker());
    let marker = markers.find(|&item| {
        lens.point(place_m(item)).is_some_and(|centre| centre.distance(at) < MARKER_POINTS)
    });
    marker.map(|item| (item, place_m(item))).or_else(|| {
        let (street, origin_m, ray) = (editor.street()?, lens.pose.position_m, lens.ray(at));
        let hits = street.things.iter().enumerate().filter_map(|(index, thing)| {
            Some((street.item_of(index)?, thing.hit_m(origin_m, ray)?))
        });
        hits.min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(item, distance_m)| (item, origin_m + ray * distance_m))
    })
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

/// Runs the gizmo of the turning or scaling tool, and returns its picture.
fn use_gizmo(ui: &Ui, response: &Response, lens: &Lens, editor: &mut Editor) -> Option<egui::Mesh> {
    let modes = match editor.tool {
        Tool::Turn => GizmoMode::RotateY.into(),
        Tool::Scale => {
            GizmoMode::ScaleX | GizmoMode::ScaleY | GizmoMode::ScaleZ | GizmoMode::ScaleUniform
        }
        Tool::Move | Tool::Place(_) => return None,
    };
    let (scenario, selection) = (editor.file.document.scenario(), editor.file.document.selection());
    let heading_deg = Pose2::of(scenario, *selection.first()?).heading_deg as f32;
    let middle_m = overlay::lifted(Pose2::middle_m(scenario, selection), 0.0).as_dvec3();
    let target = match &editor.gesture {
        Some(Gesture::Gizmo(target, ..)) => *target,
        _ => Transform::from_scale_rotation_translation(
            DVec3::ONE,
            Attitude::level(heading_deg).rotation().as_dquat(),
            middle_m,
        ),
    };
    editor.gizmo.update_config(GizmoConfig {
        view_matrix: lens.view_from_world().as_dmat4().into(),
        projection_matrix: lens.clip_from_view().as_dmat4().into(),
        viewport: transform_gizmo::Rect::from_min_max(
            <[f32; 2]>::from(response.rect.min).into(),
            <[f32; 2]>::from(response.rect.max).into(),
        ),
        modes,
        orientation: GizmoOrientation::Local,
        snapping: editor.is_snapping,
        snap_angle: SNAP_DEG.to_radians(),
        snap_scale: SNAP_FACTOR,
        visuals: GizmoVisuals { inactive_alpha: 0.9, ..Default::default() },
        pixels_per_point: ui.pixels_per_point(),
        ..Default::default()
    });
    let interaction = ui.input(|input| GizmoInteraction {
        cursor_pos: input.pointer.hover_pos().unwrap_or_default().into(),
        hovered: response.hovered() && editor.gesture.is_none(),
        drag_started: input.pointer.primary_pressed(),
        dragging: input.pointer.primary_down(),
    });
    if let Some((_, moved)) = editor.gizmo.update(interaction, &[target]) {
        let (first_deg, sizes_m) = match editor.gesture.take() {
            Some(Gesture::Gizmo(_, first_deg, sizes_m)) => (first_deg, sizes_m),
            _ => (
                heading_deg,
                editor
                    .file
                    .document
                    .selection()
                    .iter()
                    .map(|&item| (item, editor.size_m(item)))
                    .collect(),
            ),
        };
        let (turned_deg, factors) = (
            Attitude::of(DQuat::from(moved[0].rotation).as_quat()).heading_deg - first_deg,
            DVec3::from(moved[0].scale),
        );
        editor.file.document.edit_instead(&match editor.tool {
            Tool::Turn => Edit::Turn(crate::files::rounded(turned_deg, 1)),
            _ if factors == DVec3::ONE => Edit::Move(DVec2::ZERO),
            _ => Edit::Scale(factors, sizes_m.clone()),
        });
        editor.gesture = Some(Gesture::Gizmo(moved[0], first_deg, sizes_m));
    }
    let drawing = editor.gizmo.draw();
    let vertex = |(at, [red, green, blue, alpha]): ([f32; 2], [f32; 4])| {
        egui::epaint::Vertex::untextured(
            at.into(),
            egui::Rgba::from_rgba_premultiplied(red, green, blue, alpha).into(),
        )
    };
    Some(egui::Mesh {
        indices: drawing.indices,
        vertices: drawing.vertices.into_iter().zip(drawing.colors).map(vertex).collect(),
        ..Default::default()
    })
}

impl Editor {
    pub(super) fn snapped(&self, at_m: DVec2) -> DVec2 {
        let step_m = if self.is_snapping { SNAP_M } else { 0.01 };
        (at_m / step_m).round() * step_m
    }
}
