//! A simulated participant: a tool for pilots and regressions, and no evidence about people.
//!
//! It knows only its [`Senses`] and its own movements. Places are by its own reckoning, from the
//! start, with the first heading as north.

mod glance;
mod learned;
mod traits;

use std::collections::VecDeque;

use glam::{DVec2, Vec3, Vec3Swizzles};
use image::RgbaImage;
use rand::RngExt;

use self::glance::{CELLS, Eye, Glance};
pub use self::learned::{GLANCE_S, LearnedWalker};
use self::traits::Traits;
use crate::frame::seed::{self, Rng};
use crate::frame::{Attitude, ground_direction, heading_deg_of, wrap_deg};

/// The walker has learnt that the window is this wide, and runs this far down from the gaze.
const VIEW_DEG: f64 = 30.0;
const EYE_HEIGHT_M: f64 = 1.65;
const GLANCE_EVERY_S: f64 = 0.1;
/// The walker minds obstacles up to this far ahead.
const HORIZON_M: f64 = 4.0;
const SEEN_MEMORY_S: f64 = 4.0;
const BUMP_MEMORY_S: f64 = 15.0;
const BALL_MEMORY_S: f64 = 0.5;
/// After a bump the walker looks this much further down for a while, to see what is at its feet.
const LOOK_DOWN_DEG: f64 = 20.0;
const LOOK_DOWN_S: f64 = 4.0;
const STEP_BACK_S: f64 = 0.5;
// The costs of a heading. Going a right angle from the goal's bearing costs 1.
const TURNING_COST: f64 = 0.35;
const BLOCKED_COST: f64 = 1.6;
/// What has been felt is surer than what has been seen, and matters within arm's reach or two.
const FELT_COST: f64 = 6.0;
const FELT_HORIZON_M: f64 = 1.5;
const BALL_WORTH: f64 = 0.5;

/// All that reaches the walker in one moment.
pub struct Senses<'a> {
    /// The time since the start signal.
    pub time_s: f64,
    /// What the window shows.
    pub window: Option<&'a RgbaImage>,
    /// The goal cue, clockwise from the head, if the trial has one.
    pub goal_bearing_deg: Option<f64>,
    /// Whether something is against the body.
    pub is_touching: bool,
}

/// What the walker does. Directions are from the first heading.
pub struct Stride {
    /// The body's velocity as (x, z), in shares of the top speed.
    pub velocity: DVec2,
    /// Where the head points.
    pub head: Attitude,
}

/// A glance, and where it was taken from.
struct Sight {
    time_s: f64,
    from_m: DVec2,
    head: Attitude,
    glance: Glance,
}

/// A place where the walker takes something to stand.
struct Obstacle {
    at_m: DVec2,
    forgotten_at_s: f64,
    was_felt: bool,
}

/// The direction in which the walker last saw the ball.
#[derive(Clone, Copy)]
struct Ball {
    heading_deg: f64,
    forgotten_at_s: f64,
}

/// A heading that the walker might take.
#[derive(Clone, Copy, Default)]
struct Way {
    heading_deg: f64,
    /// How far the way seems free.
    free_m: f64,
}

/// A walker who steers by what the window shows, the goal cue and touch.
pub struct PerceptWalker {
    traits: Traits,
    top_speed_mps: f64,
    rng: Rng,
    eye: Eye,
    /// Sights that the walker has not yet reacted to.
    unheeded: VecDeque<Sight>,
    obstacles: Vec<Obstacle>,
    time_s: f64,
    next_glance_s: f64,
    backs_until_s: f64,
    at_m: DVec2,
    heading_deg: f64,
    pitch_deg: f64,
    goal_deg: f64,
    ball: Option<Ball>,
    chosen: Way,
}

impl PerceptWalker {
    /// `participant_seed` decides who the walker is, and `trial_seed` its luck in one trial.
    pub fn new(participant_seed: u64, trial_seed: u64, top_speed_mps: f64) -> Self {
        Self {
            traits: Traits::of(participant_seed),
            top_speed_mps,
            rng: seed::rng(trial_seed, "walker", 0),
            eye: Eye::default(),
            unheeded: VecDeque::new(),
            obstacles: Vec::new(),
            time_s: 0.0,
            next_glance_s: 0.0,
            backs_until_s: f64::NEG_INFINITY,
            at_m: DVec2::ZERO,
            heading_deg: 0.0,
            pitch_deg: 0.0,
            goal_deg: 0.0,
            ball: None,
            chosen: Way::default(),
        }
    }

    /// What the walker does until it is next asked.
    pub fn stride(&mut self, senses: &Senses) -> Stride {
        let elapsed_s = senses.time_s - self.time_s;
        self.time_s = senses.time_s;
        if senses.is_touching && self.time_s >= self.backs_until_s {
            self.feel_bump();
        }
        if self.time_s >= self.next_glance_s {
            self.next_glance_s += GLANCE_EVERY_S;
            self.look(senses);
            self.chosen = self.choose();
        }
        let reach_deg = self.traits.turn_deg_per_s * elapsed_s;
        let is_wary = self.time_s < self.backs_until_s + LOOK_DOWN_S;
        let pitch_deg = self.traits.pitch_deg - f64::from(is_wary) * LOOK_DOWN_DEG;
        self.pitch_deg += (pitch_deg - self.pitch_deg).clamp(-reach_deg, reach_deg);
        let error_deg = wrap_deg(self.chosen.heading_deg - self.heading_deg);
        let speed = if self.time_s < self.backs_until_s {
            -0.5
        } else {
            self.heading_deg += error_deg.clamp(-reach_deg, reach_deg);
            let has_looked = self.time_s > self.traits.reaction_s + GLANCE_EVERY_S;
            // The walker slows down near an obstacle, and while it has far to turn.
            let for_room = (self.chosen.free_m / 1.5).clamp(0.4, 1.0);
            let for_turning = (1.5 * error_deg.abs()).min(90.0).to_radians().cos();
            f64::from(has_looked) * self.traits.pace * for_room * for_turning
        };
        let velocity = ground_direction(self.heading_deg) * speed;
        self.at_m += velocity * self.top_speed_mps * elapsed_s;
        Stride { velocity, head: self.head() }
    }

    fn head(&self) -> Attitude {
        let phase = std::f64::consts::TAU * self.traits.scan_hz * self.time_s;
        let scan_deg = self.traits.scan_deg * phase.sin();
        Attitude {
            heading_deg: (self.heading_deg + scan_deg) as f32,
            pitch_deg: self.pitch_deg as f32,
            roll_deg: 0.0,
        }
    }

    /// The walker cannot feel on which side it was hit, so it takes the obstacle to be across its way.
    fn feel_bump(&mut self) {
        let ahead = ground_direction(self.heading_deg);
        for side_m in [-0.2, 0.0, 0.2] {
            self.obstacles.push(Obstacle {
                at_m: self.at_m + 0.3 * ahead + side_m * ahead.perp(),
                forgotten_at_s: self.time_s + BUMP_MEMORY_S,
                was_felt: true,
            });
        }
        self.backs_until_s = self.time_s + STEP_BACK_S;
    }

    fn look(&mut self, senses: &Senses) {
        let head = self.head();
        if let Some(bearing_deg) = senses.goal_bearing_deg {
            let heard_deg = f64::from(head.heading_deg)
                + bearing_deg
                + self.traits.bearing_bias_deg
                + self.rng.random_range(-15.0..15.0);
            // The first cues count for more, since nothing is known before them.
            let trust = if self.time_s < 0.3 { 0.7 } else { 0.2 };
            self.goal_deg += wrap_deg(heard_deg - self.goal_deg) * trust;
        }
        if let Some(window) = senses.window {
            let glance = self.eye.glance(window);
            self.unheeded.push_back(Sight { time_s: self.time_s, from_m: self.at_m, head, glance });
        }
        let heeded_s = self.time_s - self.traits.reaction_s;
        while let Some(sight) = self.unheeded.pop_front_if(|sight| sight.time_s <= heeded_s) {
            self.heed(&sight);
        }
        self.obstacles.retain(|obstacle| obstacle.forgotten_at_s > self.time_s);
    }

    /// Replaces what the walker remembered of the ground in view.
    fn heed(&mut self, sight: &Sight) {
        let side = CELLS as f64;
        let nearest_m = sight.ground_m([side / 2.0, side]).length();
        self.obstacles.retain(|&Obstacle { at_m, was_felt, .. }| {
            let off_deg =
                wrap_deg(heading_deg_of(at_m - sight.from_m) - f64::from(sight.head.heading_deg));
            was_felt || off_deg.abs() > VIEW_DEG / 2.0 || at_m.distance(sight.from_m) < nearest_m
        });
        for &foot @ [_, row] in &sight.glance.feet {
            // What reaches the window's lower edge is nearer than that.
            let offset_m = sight.ground_m(foot) * if row < side { 1.0 } else { 0.85 };
            self.obstacles.push(Obstacle {
                at_m: sight.from_m + offset_m,
                forgotten_at_s: self.time_s + SEEN_MEMORY_S,
                was_felt: false,
            });
        }
        if let Some(ball) = sight.glance.ball {
            let heading_deg = heading_deg_of(sight.ground_m(ball));
            self.ball = Some(Ball { heading_deg, forgotten_at_s: self.time_s + BALL_MEMORY_S });
        }
    }

    /// The cheapest way, among headings 3 degrees apart and that of the ball.
    fn choose(&self) -> Way {
        let ball = self.ball.filter(|ball| ball.forgotten_at_s > self.time_s);
        let ball_deg = ball.map(|ball| ball.heading_deg);
        let headings_deg = (-59..=60).map(|step| self.goal_deg + 3.0 * f64::from(step));
        let costed = headings_deg.chain(ball_deg).map(|heading_deg| {
            let way = Way { heading_deg, free_m: self.free_m(heading_deg, |_| true) };
            (self.cost(way, ball_deg), way)
        });
        costed.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(self.chosen, |(_, way)| way)
    }

    fn cost(&self, way: Way, ball_deg: Option<f64>) -> f64 {
        let off_deg = |other_deg: f64| wrap_deg(way.heading_deg - other_deg).abs();
        let detour = (off_deg(self.goal_deg) + TURNING_COST * off_deg(self.heading_deg)) / 90.0;
        let blocked = (1.0 - way.free_m / HORIZON_M).powi(2);
        let felt_free_m = self.free_m(way.heading_deg, |obstacle| obstacle.was_felt);
        let felt = (1.0 - felt_free_m / FELT_HORIZON_M).max(0.0);
        let toward_ball =
            ball_deg.map_or(0.0, |ball_deg| (-(off_deg(ball_deg) / 10.0).powi(2)).exp());
        detour + BLOCKED_COST * blocked + FELT_COST * felt - BALL_WORTH * toward_ball
    }

    /// How far the walker could go on a heading before it met one of the obstacles that count.
    fn free_m(&self, heading_deg: f64, counts: impl Fn(&Obstacle) -> bool) -> f64 {
        let ahead = ground_direction(heading_deg);
        let offsets_m = self
            .obstacles
            .iter()
            .filter(|obstacle| counts(obstacle))
            .map(|obstacle| obstacle.at_m - self.at_m);
        let in_the_way =
            offsets_m.filter(|&offset_m| ahead.perp_dot(offset_m).abs() < self.traits.berth_m);
        in_the_way
            .map(|offset_m| ahead.dot(offset_m))
            .filter(|&along_m| along_m > 0.1)
            .fold(HORIZON_M, f64::min)
    }
}

impl Sight {
    /// The way to the ground that shows at a column and row of the glance.
    fn ground_m(&self, [column, row]: [f64; 2]) -> DVec2 {
        let across = (2.0 * column / CELLS as f64 - 1.0) * (VIEW_DEG / 2.0).to_radians().tan();
        let down = row / CELLS as f64 * VIEW_DEG.to_radians().tan();
        let ray = (self.head.rotation() * Vec3::new(across as f32, -down as f32, -1.0)).as_dvec3();
        ray.xz() * EYE_HEIGHT_M / (-ray.y).max(0.01)
    }
}
