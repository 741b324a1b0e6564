//! A simulated participant: a tool for pilots and regressions, and no evidence about people.
//!
//! It knows only its [`Senses`] and its own movements. Places are by its own reckoning, from the
//! start, with the first heading as north.

mod glance;

use std::collections::VecDeque;

use glam::{DVec2, Vec3, Vec3Swizzles};
use image::RgbaImage;
use rand::RngExt;

use self::glance::{CELLS, Eye, Glance};
use crate::frame::seed::{self, Rng};
use crate::frame::{Attitude, ground_direction, heading_deg_of, wrap_deg};

/// What it has learnt in practice: the window is this wide, and runs this far down from the gaze.
const VIEW_DEG: f64 = 30.0;
const EYE_HEIGHT_M: f64 = 1.65;
const GLANCE_EVERY_S: f64 = 0.1;
/// It minds obstacles up to this far ahead.
const HORIZON_M: f64 = 4.0;
const SEEN_MEMORY_S: f64 = 4.0;
const BUMP_MEMORY_S: f64 = 15.0;
/// After a bump it looks this much further down for a while, to see what is at its feet.
const LOOK_DOWN_DEG: f64 = 20.0;
const LOOK_DOWN_S: f64 = 4.0;
const STEP_BACK_S: f64 = 0.5;
/// What it costs to go a right angle from the goal's bearing is 1. These are on that scale.
const TURNING_COST: f64 = 0.35;
const BLOCKED_COST: f64 = 1.6;
/// What it has felt is surer than what it has seen, and matters within arm's reach or two.
const FELT_COST: f64 = 6.0;
const FELT_HORIZON_M: f64 = 1.5;
const BALL_WORTH: f64 = 0.5;

/// All that reaches it in one moment.
pub struct Senses<'a> {
    /// Since the start signal.
    pub time_s: f64,
    /// What the window shows.
    pub window: Option<&'a RgbaImage>,
    /// The goal cue, clockwise from the head, if the trial has one.
    pub goal_bearing_deg: Option<f64>,
    /// Whether something is against the body.
    pub is_touching: bool,
}

/// What it does. Directions are from the first heading.
pub struct Stride {
    /// As (x, z), in shares of the top speed.
    pub velocity: DVec2,
    /// Where the head points.
    pub head: Attitude,
}

/// How one simulated participant differs from another.
struct Traits {
    reaction_s: f64,
    pace: f64,
    berth_m: f64,
    turn_deg_per_s: f64,
    scan_deg: f64,
    scan_hz: f64,
    pitch_deg: f64,
    bearing_bias_deg: f64,
}

/// A glance, and where it was taken from.
struct Sight {
    time_s: f64,
    from_m: DVec2,
    head: Attitude,
    glance: Glance,
}

/// The walker.
pub struct PerceptWalker {
    traits: Traits,
    top_speed_mps: f64,
    rng: Rng,
    eye: Eye,
    /// Sights that it has not yet reacted to.
    unheeded: VecDeque<Sight>,
    /// Where it takes obstacles to be, and until when it remembers each. Those it felt are marked.
    obstacles: Vec<(DVec2, f64, bool)>,
    time_s: f64,
    next_glance_s: f64,
    backs_until_s: f64,
    at_m: DVec2,
    heading_deg: f64,
    pitch_deg: f64,
    goal_deg: f64,
    ball: Option<(f64, f64)>,
    /// The heading that it has chosen, and how far that seems free.
    chosen: (f64, f64),
}

impl PerceptWalker {
    /// The first seed decides who it is, and the second its luck in one trial.
    pub fn new(participant_seed: u64, trial_seed: u64, top_speed_mps: f64) -> Self {
        let mut rng = seed::rng(participant_seed, "traits", 0);
        let traits = Traits {
            reaction_s: rng.random_range(0.2..0.4),
            pace: rng.random_range(0.75..1.0),
            berth_m: rng.random_range(0.35..0.45),
            turn_deg_per_s: rng.random_range(60.0..90.0),
            scan_deg: rng.random_range(8.0..16.0),
            scan_hz: rng.random_range(0.3..0.5),
            pitch_deg: rng.random_range(-16.0..-8.0),
            bearing_bias_deg: rng.random_range(-4.0..4.0),
        };
        Self {
            traits,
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
            chosen: (0.0, 0.0),
        }
    }

    /// What it does until it is next asked.
    pub fn stride(&mut self, senses: &Senses) -> Stride {
        let elapsed_s = senses.time_s - std::mem::replace(&mut self.time_s, senses.time_s);
        if senses.is_touching && self.time_s >= self.backs_until_s {
            self.feel_bump();
        }
        if self.time_s >= self.next_glance_s {
            self.next_glance_s += GLANCE_EVERY_S;
            self.look(senses);
            self.chosen = self.choose();
        }
        let ((wanted_deg, free_m), reach_deg) =
            (self.chosen, self.traits.turn_deg_per_s * elapsed_s);
        let is_wary = self.time_s < self.backs_until_s + LOOK_DOWN_S;
        let pitch_deg = self.traits.pitch_deg - f64::from(is_wary) * LOOK_DOWN_DEG;
        self.pitch_deg += (pitch_deg - self.pitch_deg).clamp(-reach_deg, reach_deg);
        let error_deg = wrap_deg(wanted_deg - self.heading_deg);
        let speed = if self.time_s < self.backs_until_s {
            -0.5
        } else {
            self.heading_deg += error_deg.clamp(-reach_deg, reach_deg);
            let has_looked = self.time_s > self.traits.reaction_s + GLANCE_EVERY_S;
            f64::from(has_looked)
                * self.traits.pace
                * (free_m / 1.5).clamp(0.4, 1.0)
                * (1.5 * error_deg.abs()).min(90.0).to_radians().cos()
        };
        let velocity = ground_direction(self.heading_deg) * speed;
        self.at_m += velocity * self.top_speed_mps * elapsed_s;
        Stride { velocity, head: self.head() }
    }

    fn head(&self) -> Attitude {
        let scan_deg = self.traits.scan_deg
            * (std::f64::consts::TAU * self.traits.scan_hz * self.time_s).sin();

        Attitude {
            heading_deg: (self.heading_deg + scan_deg) as f32,
            pitch_deg: self.pitch_deg as f32,
            roll_deg: 0.0,
        }
    }

    /// It cannot feel on which side, so it takes the obstacle to be across its way.
    fn feel_bump(&mut self) {
        let ahead = ground_direction(self.heading_deg);
        let across = [-0.2, 0.0, 0.2].map(|side_m| self.at_m + 0.3 * ahead + side_m * ahead.perp());
        self.obstacles.extend(across.map(|at_m| (at_m, self.time_s + BUMP_MEMORY_S, true)));
        self.backs_until_s = self.time_s + STEP_BACK_S;
    }

    fn look(&mut self, senses: &Senses) {
        let head = self.head();
        if let Some(bearing_deg) = senses.goal_bearing_deg {
            let heard_deg = f64::from(head.heading_deg)
                + bearing_deg
                + self.traits.bearing_bias_deg
                + self.rng.random_range(-15.0..15.0);
            self.goal_deg +=
                wrap_deg(heard_deg - self.goal_deg) * if self.time_s < 0.3 { 0.7 } else { 0.2 };
        }
        let sight = senses.window.map(|window| Sight {
            time_s: self.time_s,
            from_m: self.at_m,
            head,
            glance: self.eye.glance(window),
        });
        self.unheeded.extend(sight);
        let heeded_s = self.time_s - self.traits.reaction_s;
        while let Some(sight) = self.unheeded.pop_front_if(|sight| sight.time_s <= heeded_s) {
            self.heed(&sight);
        }
        self.obstacles.retain(|&(_, until_s, _)| until_s > self.time_s);
    }

    /// Replaces what it remembered of the ground in view.
    fn heed(&mut self, sight: &Sight) {
        let side = CELLS as f64;
        let nearest_m = sight.ground_m([side / 2.0, side]).length();
        self.obstacles.retain(|&(at_m, _, was_felt)| {
            let off_deg =
                wrap_deg(heading_deg_of(at_m - sight.from_m) - f64::from(sight.head.heading_deg));
            was_felt || off_deg.abs() > VIEW_DEG / 2.0 || at_m.distance(sight.from_m) < nearest_m
        });
        for &foot @ [_, row] in &sight.glance.feet {
            // What reaches the window's lower edge is nearer than that.
            let offset_m = sight.ground_m(foot) * if row < side { 1.0 } else { 0.85 };
            self.obstacles.push((sight.from_m + offset_m, self.time_s + SEEN_MEMORY_S, false));
        }
        self.ball = sight
            .glance
            .ball
            .map(|at| (heading_deg_of(sight.ground_m(at)), self.time_s + 0.5))
            .or(self.ball);
    }

    /// The cheapest heading, and how far it seems free.
    fn choose(&self) -> (f64, f64) {
        let ball_deg = self
            .ball
            .filter(|&(_, until_s)| until_s > self.time_s)
            .map(|(heading_deg, _)| heading_deg);
        let options = (-59..=60)
            .map(|step| self.goal_deg + 3.0 * f64::from(step))
            .chain(ball_deg)
            .map(|heading_deg| {
                let (free_m, from) = (self.free_m(heading_deg, false), |other_deg: f64| {
                    wrap_deg(heading_deg - other_deg).abs()
                });
                let ball =
                    ball_deg.map_or(0.0, |ball_deg| (-(from(ball_deg) / 10.0).powi(2)).exp());
                let cost = (from(self.goal_deg) + TURNING_COST * from(self.heading_deg)) / 90.0
                    + BLOCKED_COST * (1.0 - free_m / HORIZON_M).powi(2)
                    + FELT_COST * (1.0 - self.free_m(heading_deg, true) / FELT_HORIZON_M).max(0.0)
                    - BALL_WORTH * ball;
                (cost, (heading_deg, free_m))
            });
        options.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(self.chosen, |(_, option)| option)
    }

    fn free_m(&self, heading_deg: f64, only_felt: bool) -> f64 {
        let ahead = ground_direction(heading_deg);
        let offsets_m = self
            .obstacles
            .iter()
            .filter(|(.., was_felt)| *was_felt || !only_felt)
            .map(|(at_m, ..)| at_m - self.at_m);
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
