//! Many worlds that are stepped together, with the frames of each step drawn in one batch.

use std::sync::Arc;

use rayon::prelude::*;

use super::agent::{Agent, Order, Step, Stop};
use super::setting::{Extra, Places, Setting, share_frames};
use crate::files::require_within;
use crate::lab::record::Outcome;
use crate::lab::trial::{NO_EYES, TrialError};
use crate::pipeline::Gaze;
use crate::world::render::{Renderer, StreetMesh};
use crate::world::{Probe, Way};

/// A probe that stood still would never reach its end.
const SLOWEST_PROBE_MPS: f64 = 0.1;
const MAX_WORLDS: usize = 1024;
const OBSERVATION_PX: std::ops::RangeInclusive<f64> = 8.0..=1024.0;
/// Why a layout can have no traffic.
pub const NO_TRAFFIC: &str = "traffic needs the layout street, square or town";

/// Why worlds could not be made, or stepped.
#[derive(Debug, thiserror::Error)]
pub enum WorldsError {
    /// A setting is refused. The text says which, and what would work.
    #[error("{0}")]
    Setting(String),
    /// A world was given an action while it had no episode.
    #[error("no episode is under way; call reset() first")]
    NotUnderWay,
    /// An episode failed. Every one that was under way has then ended as interrupted.
    #[error(transparent)]
    Trial(#[from] TrialError),
}

/// Worlds in which the caller walks. Each goes as it would alone.
pub struct Worlds {
    /// What the worlds have in common.
    pub setting: Arc<Setting>,
    /// One for each thread.
    groups: Vec<Group>,
}

/// The worlds whose frames go to the graphics device together.
struct Group {
    renderer: Renderer,
    agents: Vec<Agent>,
}

impl Worlds {
    /// Worlds that wait for their first reset.
    pub fn new(setting: Setting, count: usize) -> Result<Self, WorldsError> {
        check(&setting, count).map_err(WorldsError::Setting)?;
        let course = setting.places.course(0).ok_or(WorldsError::Setting(NO_TRAFFIC.into()))?;
        let setting = Arc::new(setting);
        let is_still = !(0..course.street.things.len()).any(|thing| course.street.moves(thing));
        // Generated places each get a mesh at their reset.
        let shares_mesh = is_still || matches!(setting.places, Places::Generated { .. });
        let per_group = count.div_ceil(rayon::current_num_threads());
        let mut groups = Vec::<Group>::new();
        for first in (0..count).step_by(per_group) {
            // A software renderer has one thread for each device, so each group gets its own.
            let shared = groups.last().map(|group| &group.renderer).filter(|it| !it.is_software());
            let renderer = shared.cloned().map_or_else(Renderer::headless, Ok);
            let renderer = renderer.map_err(TrialError::from)?;
            let new_mesh = || StreetMesh::new(&renderer, &course.street, setting.settings.look);
            let mut mesh = Arc::new(new_mesh().map_err(TrialError::from)?);
            let mut agents = Vec::new();
            for index in first..count.min(first + per_group) {
                if index > first && !shares_mesh {
                    mesh = Arc::new(new_mesh().map_err(TrialError::from)?);
                }
                agents.push(Agent::new(&renderer, setting.clone(), course.clone(), mesh.clone())?);
            }
            groups.push(Group { renderer, agents });
        }
        Ok(Self { setting, groups })
    }

    /// The number of worlds.
    pub fn count(&self) -> usize {
        self.agents().count()
    }

    /// The names of the implant's electrodes, if there is an implant.
    pub fn electrodes(&self) -> &[String] {
        self.groups[0].agents[0].electrodes()
    }

    /// Carries out one order in each world.
    ///
    /// # Panics
    ///
    /// If there is not one order for each world.
    pub fn step(&mut self, orders: &[Order]) -> Result<Vec<Step>, WorldsError> {
        assert_eq!(orders.len(), self.count());
        let is_early = |(order, agent): (&Order, &Agent)| {
            matches!(order, Order::Act(_)) && !agent.is_under_way()
        };
        if orders.iter().zip(self.agents()).any(is_early) {
            return Err(WorldsError::NotUnderWay);
        }
        let places = &self.setting.places;
        let stepped = match self.groups.as_mut_slice() {
            // Waking another thread would take a good part of a step.
            [only] => only.step(places, orders),
            groups => {
                let orders = orders.par_chunks(groups[0].agents.len());
                let each = groups.par_iter_mut().zip(orders);
                let steps = each.map(|(group, orders)| group.step(places, orders));
                steps.collect::<Result<Vec<_>, _>>().map(|steps| steps.concat())
            }
        };
        if let Err(error) = &stepped {
            self.end_all(Outcome::Interrupted, &error.to_string())?;
        }
        stepped
    }

    /// For each world, what truly lies along each of some bearings, clockwise from the head. The
    /// probe is `radius_m` wide, and goes `reach_m` at a `pace` that is a share of the top speed.
    pub fn survey(
        &mut self,
        bearings_deg: &[f64],
        radius_m: f64,
        reach_m: f64,
        pace: f64,
    ) -> Result<Vec<Vec<Way>>, WorldsError> {
        require_within("radius_m", radius_m, 0.01..=2.0).map_err(WorldsError::Setting)?;
        require_within("reach_m", reach_m, 0.1..=50.0).map_err(WorldsError::Setting)?;
        require_within("pace", pace, 0.01..=1.0).map_err(WorldsError::Setting)?;
        for &bearing_deg in bearings_deg {
            require_within("a bearing", bearing_deg, -360.0..=360.0)
                .map_err(WorldsError::Setting)?;
        }
        if !self.agents().all(Agent::is_under_way) {
            return Err(WorldsError::NotUnderWay);
        }
        let speed_mps = pace * self.setting.settings.speed_mps.max(SLOWEST_PROBE_MPS);
        let probe = Probe { radius_m, reach_m, speed_mps };
        let agents = self.groups.iter_mut().flat_map(|group| &mut group.agents);
        Ok(agents.map(|agent| agent.survey(bearings_deg, probe)).collect())
    }

    /// Aborts the episodes that are under way.
    pub fn close(&mut self) -> Result<(), TrialError> {
        self.end_all(Outcome::Aborted, "closed")
    }

    fn end_all(&mut self, outcome: Outcome, cause: &str) -> Result<(), TrialError> {
        for agent in self.groups.iter_mut().flat_map(|group| &mut group.agents) {
            agent.end(outcome, cause)?;
        }
        Ok(())
    }

    fn agents(&self) -> impl Iterator<Item = &Agent> {
        self.groups.iter().flat_map(|group| &group.agents)
    }
}

impl Group {
    fn step(&mut self, places: &Places, orders: &[Order]) -> Result<Vec<Step>, WorldsError> {
        for (agent, order) in self.agents.iter_mut().zip(orders) {
            match *order {
                Order::Act(action) => agent.act(action),
                Order::Reset(seed) => {
                    let course = places.course(seed).expect("the layout was tried at the outset");
                    agent.begin(&self.renderer, course, seed)?;
                }
            }
        }
        self.advance()?;
        let mut steps = Vec::new();
        for (agent, &order) in self.agents.iter_mut().zip(orders) {
            let problem = "the episode ended before its first percept; lengthen it";
            steps.push(agent.report(order)?.ok_or(WorldsError::Setting(problem.into()))?);
        }
        Ok(steps)
    }

    /// Takes every agent to its next percept.
    fn advance(&mut self) -> Result<(), TrialError> {
        let mut going = Vec::from_iter(self.agents.iter_mut().map(|agent| (agent, None)));
        loop {
            let mut waiting = Vec::new();
            for (agent, capture) in going {
                if agent.advance(capture)? == Stop::ForFrame {
                    waiting.push(agent);
                }
            }
            if waiting.is_empty() {
                return Ok(());
            }
            let captures: Vec<_> = self.renderer.submit(|encoder| {
                waiting.iter_mut().map(|agent| Some(agent.expose(encoder))).collect()
            });
            self.renderer.finish()?;
            going = waiting.into_iter().zip(captures).collect();
        }
    }
}

fn check(setting: &Setting, count: usize) -> Result<(), String> {
    require_within("the number of worlds", count as f64, 1.0..=MAX_WORLDS as f64)?;
    require_within("observation_px", setting.observation_px.into(), OBSERVATION_PX)?;
    setting.settings.validate()?;
    if setting.conditions().any(|condition| condition.gaze == Gaze::Live) {
        return Err(NO_EYES.into());
    }
    for other in &setting.other_conditions {
        if !share_frames([&setting.condition, other], setting.settings.window_deg) {
            return Err(format!(
                "{} cannot see the frames of {}; they must agree in the camera's size and field, \
                 in update_rate_hz and in their delay",
                other.name, setting.condition.name
            ));
        }
    }
    if setting.extras.contains(&Extra::Amplitudes) && setting.condition.prosthesis.is_none() {
        return Err(format!("{} has no implant, and so no amplitudes", setting.condition.name));
    }
    Ok(())
}
