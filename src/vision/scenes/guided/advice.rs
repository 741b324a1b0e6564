//! Whether the walker is told to walk, to wait, to look along a road, or to go.

use glam::Vec2;

use super::roads::Roads;
use super::walker::Walker;

/// "Wait" stays this long after its cause, so that it can be read and does not flicker.
const WAIT_LINGERS_S: f64 = 0.4;
/// "Go" is shown for this long.
const GO_S: f64 = 0.8;
/// A crossing begins where the way lies on a road at all of these distances.
const ON_ROAD_AHEAD_M: [f32; 3] = [1.0, 2.0, 3.0];
/// A crossing is given up once the way has not led onto a road for this long.
const GIVEN_UP_S: f64 = 1.0;
/// A head that is turned this far from the way over a road has the camera look along the road.
const LOOK_DEG: f32 = 55.0;
/// A look has to last this long for a car's velocity to be known.
const LOOK_S: f32 = 0.5;
/// A look counts for this long after its end.
const LOOK_LASTS_S: f64 = 8.0;
/// Someone who has not looked after being asked for this long gets the ball back, but no "go".
const ASKS_FOR_S: f64 = 10.0;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Left,
    Right,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Advice {
    /// Follow the ball.
    #[default]
    Walk,
    /// Stand, since something that moves is about to cross the way.
    Wait,
    /// Stand at the kerb, and turn the camera along the road.
    Look(Side),
    /// The reason for standing has passed.
    Go,
}

/// The walker's stay at a kerb.
#[derive(Debug)]
struct Kerb {
    /// When the kerb was reached, or the last wait at it ended.
    asked_s: f64,
    /// When the way last led onto the road.
    ahead_s: f64,
    /// The way over the road.
    across: Vec2,
    /// The looks to the left, and to the right.
    looks: [Look; 2],
}

/// The camera's looking to one side.
#[derive(Debug, Clone, Copy, Default)]
struct Look {
    duration_s: f32,
    ended_s: f64,
}

impl Kerb {
    fn side_to_look(&self) -> Option<Side> {
        let mut sides = [Side::Left, Side::Right].into_iter().zip(self.looks);
        sides.find(|(_, look)| look.duration_s < LOOK_S).map(|(side, _)| side)
    }
}

/// What decides the advice in one frame.
pub(super) struct Situation<'a> {
    pub time_s: f64,
    pub elapsed_s: f32,
    pub walker: &'a Walker,
    pub roads: &'a Roads,
    /// The direction in which the walker should go.
    pub way: Vec2,
    /// Whether the plan is to let something pass first.
    pub is_held_up: bool,
    /// Whether the way lies within the crop, where "go" can be shown.
    pub faces_way: bool,
}

#[derive(Debug, Default)]
pub(super) struct Adviser {
    kerb: Option<Kerb>,
    waits_until_s: f64,
    /// Whether the present wait has been at a kerb from which a side was not seen.
    has_waited_blind: bool,
    /// For how much longer "go" is to be shown.
    go_left_s: f64,
}

impl Adviser {
    /// Whether the way is about to lead over a road.
    pub fn is_at_kerb(&self) -> bool {
        self.kerb.is_some()
    }

    pub fn advise(&mut self, now: &Situation) -> Advice {
        self.follow_kerb(now);
        if now.is_held_up {
            self.waits_until_s = now.time_s + WAIT_LINGERS_S;
        }
        let unseen_side = self.kerb.as_ref().and_then(Kerb::side_to_look);
        let is_waiting = now.time_s < self.waits_until_s;
        self.has_waited_blind = is_waiting && (self.has_waited_blind || unseen_side.is_some());
        if is_waiting {
            self.go_left_s = if self.has_waited_blind { 0.0 } else { GO_S };
            if let Some(kerb) = &mut self.kerb {
                kerb.asked_s = now.time_s;
            }
            Advice::Wait
        } else if let Some((side, kerb)) = unseen_side.zip(self.kerb.as_ref()) {
            self.go_left_s = 0.0;
            if now.time_s - kerb.asked_s < ASKS_FOR_S { Advice::Look(side) } else { Advice::Walk }
        } else if self.go_left_s > 0.0 {
            let is_seen = now.faces_way || self.kerb.is_none();
            self.go_left_s -= if is_seen { now.elapsed_s.into() } else { 0.0 };
            Advice::Go
        } else {
            Advice::Walk
        }
    }

    /// Begins, keeps or ends the stay at a kerb, and counts the looks.
    fn follow_kerb(&mut self, now: &Situation) {
        let Situation { time_s, walker, roads, way, .. } = *now;
        let is_road = |ahead_m: f32| roads.is_road(walker.at_m + ahead_m * way) == Some(true);
        let is_on_pavement = !roads.is_underfoot();
        if is_on_pavement
            && roads.has_carriageway(time_s)
            && ON_ROAD_AHEAD_M.into_iter().all(is_road)
        {
            let reached =
                Kerb { asked_s: time_s, ahead_s: time_s, across: way, looks: Default::default() };
            self.kerb.get_or_insert(reached).ahead_s = time_s;
        }
        self.kerb.take_if(|kerb| !is_on_pavement || time_s - kerb.ahead_s > GIVEN_UP_S);

        let Some(kerb) = &mut self.kerb else { return };
        for look in kerb.looks.iter_mut().filter(|look| time_s - look.ended_s > LOOK_LASTS_S) {
            look.duration_s = 0.0;
        }
        let had_looked = kerb.side_to_look().is_none();
        let turned_deg = kerb.across.angle_to(walker.facing).to_degrees();
        if turned_deg.abs() > LOOK_DEG {
            let look = &mut kerb.looks[usize::from(turned_deg > 0.0)];
            look.duration_s += now.elapsed_s;
            look.ended_s = time_s;
        }
        if !had_looked && kerb.side_to_look().is_none() {
            self.go_left_s = GO_S;
        }
    }
}
