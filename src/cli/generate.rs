use super::flags::one_of;
use super::scenario_out::ScenarioOut;
use crate::world::scenario::{Layout, generate, with_traffic};

/// Make a random street that can be walked
#[derive(clap::Args)]
pub struct Generate {
    /// The same seed gives the same street
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The kind of place
    #[arg(long, default_value = "street", value_parser = one_of::<Layout>())]
    layout: Layout,
    /// Add people who pace to and fro, and a car on the road
    #[arg(long)]
    traffic: bool,
    #[command(flatten)]
    target: ScenarioOut,
}

impl Generate {
    pub fn run(self) -> anyhow::Result<()> {
        let course = generate(self.seed, self.layout);
        let course = if self.traffic { with_traffic(&course, self.seed) } else { course };
        self.target.write(course.scenario())?;
        eprintln!(
            "Wrote {}: the optimal path is {:.2} m",
            self.target.out.display(),
            course.shortest_route().length_m()
        );
        Ok(())
    }
}
