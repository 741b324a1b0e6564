use std::path::PathBuf;

use rayon::prelude::*;

use super::output::progress;
use super::walk::NO_EYES;
use crate::lab::headless::run_headless;
use crate::lab::study::{MAX_PARTICIPANTS, Protocol};
use crate::world::render::Renderer;

/// Run the whole study with simulated participants, or resume that
#[derive(clap::Args)]
pub struct Simulate {
    /// A study file, or a bundled name
    study: PathBuf,
    /// How many participants, in all shards together
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_PARTICIPANTS)))]
    participants: u32,
    /// The folder of results
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Run only every Nth participant, from the Ith on; I is from 1 to N
    #[arg(long, value_name = "I/N", default_value = "1/1", value_parser = shard)]
    shard: [u32; 2],
}

fn shard(text: &str) -> Result<[u32; 2], &'static str> {
    let numbers = text
        .split_once('/')
        .and_then(|(index, count)| Some([index.trim().parse().ok()?, count.trim().parse().ok()?]));
    numbers
        .filter(|&[index, count]| (1..=count).contains(&index))
        .ok_or("write I/N with I from 1 to N, as in 2/8")
}

impl Simulate {
    pub fn run(self) -> anyhow::Result<()> {
        let protocol = Protocol::load(&self.study)?;
        anyhow::ensure!(
            protocol.study().has_walks(),
            "this study has no walks, and simulated participants recognise nothing"
        );
        anyhow::ensure!(!protocol.needs_gaze(), NO_EYES);
        protocol.try_pipelines()?;
        for condition in protocol
            .materials
            .conditions
            .values()
            .filter(|condition| !condition.has_published_view())
        {
            eprintln!(
                "warning: the simulated participant knows only the published crop and geometry, and misjudges places under {}",
                condition.name
            );
        }
        let (renderer, folder) = (Renderer::headless()?, protocol.open_simulation(&self.out)?);
        let slots =
            Vec::from_iter((self.shard[0]..=self.participants).step_by(self.shard[1] as usize));
        let walks = protocol.study().schedules().next().map_or(0, |schedule| schedule.len());
        let bar = progress(slots.len() * walks, "trials");
        // Bridged, so that participants finish in about their order and an interrupted run is of use.
        slots.iter().par_bridge().try_for_each(|&slot| {
            let mut visit = protocol.simulated_visit(&folder, slot)?;
            bar.inc((walks - visit.remaining.len()) as u64);
            visit.save()?;
            for spec in std::mem::take(&mut visit.remaining) {
                run_headless(&renderer, spec, false)?;
                bar.inc(1);
            }
            anyhow::Ok(visit.save()?)
        })?;
        bar.finish_and_clear();
        protocol.index_simulation(&folder.0)?;
        eprintln!(
            "The trials of {} simulated participants are in {}",
            slots.len(),
            folder.0.index_path().display()
        );
        Ok(())
    }
}
