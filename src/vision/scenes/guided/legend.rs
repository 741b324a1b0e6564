//! Each sign alone with its meaning, to teach people.

use super::advice::{Advice, Side};
use super::settings::Guided;
use super::signs::Signboard;
use super::warning::Warning;
use crate::frame::Intrinsics;
use crate::vision::crop::Crop;
use crate::vision::sign::Sign;

impl Guided {
    /// Every sign that these settings can show, in the order in which they are taught.
    pub(crate) fn legend(&self, intrinsics: &Intrinsics, crop: &Crop) -> Vec<Sign> {
        let board = Signboard { settings: self, intrinsics, crop };
        let area = crop.rect();
        let advising = |advice, way_px| {
            let mut drawing = board.blank();
            board.draw_advice(&mut drawing, advice, way_px);
            drawing
        };
        let warning = |warning| {
            let mut drawing = advising(Advice::Walk, 0.0);
            board.draw_warning(&mut drawing, warning);
            drawing
        };
        let mut legend = Vec::new();
        let mut add = |name, meaning, drawing| legend.push(Sign { name, meaning, drawing });

        if self.ball_deg > 0.0 {
            add("ball", "A bright ball: walk toward it.", advising(Advice::Walk, 0.0));
            let meaning = "A bright mark at one side: turn that way. The lower it is, the further.";
            add("turn", meaning, advising(Advice::Walk, area.size().x));
        }
        if self.k > 0 {
            let mut drawing = advising(Advice::Walk, 0.0);
            let at_px = |across: f32| area.min.x + across * area.size().x;
            let foot_px = area.min.y + 0.7 * area.size().y;
            board.draw_obstacle(&mut drawing, &board.block(at_px(0.1), at_px(0.3), foot_px));
            add("obstacle", "A dim block: an obstacle. The lower it is, the nearer.", drawing);
        }
        if self.has_signs() {
            let meaning = "A bar from side to side: wait, since something is about to pass.";
            add("wait", meaning, advising(Advice::Wait, 0.0));
            let meaning = "A bar with a head: stop at the kerb, and look far to the head's side.";
            add("look", meaning, advising(Advice::Look(Side::Left), 0.0));
            let meaning = "An upright bar: go, since the camera has seen nothing coming.";
            add("go", meaning, advising(Advice::Go, 0.0));
            add("drop", "A bowl at the top: the ground drops ahead.", warning(Warning::Drop));
            add("stairs", "A step at the top: stairs ahead, up or down.", warning(Warning::Stairs));
            let meaning = "A T at the top: something hangs ahead, at your head or chest.";
            add("overhang", meaning, warning(Warning::Overhang));
        }
        legend
    }
}
