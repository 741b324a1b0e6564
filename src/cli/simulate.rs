use std::path::PathBuf;

use anyhow::Context;
use rayon::prelude::*;

use super::output::progress;
use super::walker_flag::{WalkerFlag, WalkerParser};
use crate::lab::headless::run_headless;
use crate::lab::record::Walker;
use crate::lab::study::{MAX_PARTICIPANTS, Protocol, Simulation};
use crate::lab::trial::NO_EYES;
use crate::world::render::Renderer;

/// Run the whole study with simulated participants, or resume that
#[derive(clap::Args)]
pub struct Simulate {
    /// A study file, or a bundled name
    study: PathBuf,
    /// How many participants, in all shards together
    #[arg(long, value_name = "N")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_PARTICIPANTS)))]
    participants: u32,
    /// The folder of results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Run only every Nth participant, from the Ith on; I is from 1 to N
    #[arg(long, value_name = "I/N", default_value = "1/1", value_parser = shard)]
    shard: Shard,
    /// Who walks: percept, learned, or a folder of learned participants, who take the slots in turn
    #[arg(long, default_value = "percept", value_parser = WalkerParser, hide_possible_values = true)]
    walker: WalkerFlag,
}

/// One of several runs that share a study's participants.
#[derive(Clone, Copy)]
struct Shard {
    /// The slot of this run's first participant.
    first: u32,
    /// The number of runs.
    count: u32,
}

fn shard(text: &str) -> Result<Shard, &'static str> {
    if let Some((first, count)) = text.split_once('/')
        && let Ok(first) = first.trim().parse()
        && let Ok(count) = count.trim().parse()
        && (1..=count).contains(&first)
    {
        return Ok(Shard { first, count });
    }
    Err("write I/N with I from 1 to N, as in 2/8")
}

impl Simulate {
    pub fn run(self) -> anyhow::Result<()> {
        let protocol = Protocol::load(&self.study)?;
        anyhow::ensure!(
            protocol.study().has_walks() || protocol.study().acuity.is_some(),
            "this study has no walks and no acuity test, and simulated participants neither recognise nor search"
        );
        anyhow::ensure!(
            protocol.study().live.is_none(),
            "this study's walks are in a real place, where no simulated participant can go"
        );
        anyhow::ensure!(!protocol.needs_gaze(), NO_EYES);
        anyhow::ensure!(
            matches!(self.walker.kind(), Walker::Percept | Walker::Learned),
            "a study's --walker is percept, learned, or a folder of learned participants"
        );
        let learned = self.walker.learned()?;
        if let Some(learned) = &learned {
            for (condition, settings) in protocol.ways_of_seeing() {
                learned.require_practice(condition, &settings)?;
            }
        }
        protocol.try_pipelines()?;
        for warning in protocol.simulation_warnings() {
            eprintln!("warning: {warning}");
        }
        let renderer = Renderer::headless()?;
        let simulation = Simulation::open(&protocol, &self.out)?.walked_by(learned)?;
        let Shard { first, count } = self.shard;
        let slots = Vec::from_iter((first..=self.participants).step_by(count as usize));
        let walks = protocol.study().walks_each();
        let bar = progress(slots.len() * walks, "trials");
        // Bridged, so that participants finish in about their order and an interrupted run is of use.
        slots.iter().par_bridge().try_for_each(|&slot| {
            let mut visit = simulation.visit(slot)?;
            bar.inc((walks - visit.remaining.len()) as u64);
            visit.save()?;
            for spec in std::mem::take(&mut visit.remaining) {
                let policy = simulation.policy(slot, &spec.condition, &spec.settings)?;
                let whose = format!("in a walk of {}", spec.placement.participant());
                run_headless(&renderer, spec, policy, false).context(whose)?;
                bar.inc(1);
            }
            simulation.measure_acuity(&mut visit)?;
            anyhow::Ok(visit.save()?)
        })?;
        bar.finish_and_clear();
        simulation.write_tables()?;
        let whose = format!("of {} simulated participants", slots.len());
        if protocol.study().has_walks() {
            eprintln!("The trials {whose} are in {}", simulation.results.index_path().display());
        }
        if protocol.study().acuity.is_some() {
            let table = simulation.results.path.join("acuity.csv");
            eprintln!("The thresholds {whose} are in {}", table.display());
        }
        Ok(())
    }
}
