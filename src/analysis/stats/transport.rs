//! The earth mover's distance, exactly, by successive shortest paths.

use glam::DVec2;

/// Less than this is rounding, not mass.
const TRACE: f64 = 1e-12;

/// The least total of mass times distance that carries the positive masses to the negative ones.
/// They must add up to zero.
pub(super) fn earth_movers_distance(masses: &[(DVec2, f64)]) -> f64 {
    let with_sign = |sign: f64| -> (Vec<DVec2>, Vec<f64>) {
        masses.iter().map(|&(at, mass)| (at, sign * mass)).filter(|(_, mass)| *mass > TRACE).unzip()
    };
    let (sources, supplies) = with_sign(1.0);
    let (sinks, rooms) = with_sign(-1.0);
    let distances = |source: &DVec2| sinks.iter().map(|&sink| source.distance(sink)).collect();
    let mut transport = Transport {
        costs: sources.iter().map(distances).collect(),
        rooms,
        flows: vec![Vec::new(); sinks.len()],
        prices: vec![0.0; sinks.len()],
    };
    for (source, supply) in supplies.into_iter().enumerate() {
        transport.ship(source, supply);
    }
    transport.total_cost()
}

/// The cheapest way to carry the mass that has been shipped so far.
struct Transport {
    /// The distance from each source to each sink.
    costs: Vec<Vec<f64>>,
    /// The mass that each sink can still take.
    rooms: Vec<f64>,
    /// What feeds each sink.
    flows: Vec<Vec<Flow>>,
    /// Each sink's price, which keeps the steps of every path from being negative.
    prices: Vec<f64>,
}

#[derive(Clone, Copy)]
struct Flow {
    source: usize,
    mass: f64,
}

/// One step of a path: a source sends mass to a sink.
#[derive(Clone, Copy)]
struct Step {
    source: usize,
    sink: usize,
    /// The sink that gets that much less from the source. The path's first source has none.
    instead_of: Option<usize>,
}

impl Transport {
    fn ship(&mut self, source: usize, mut supply: f64) {
        while supply > TRACE {
            let Some(path) = self.cheapest_path(source) else { break };
            let end = path[0].sink;
            let diverted = path.iter().filter_map(|step| {
                self.flows[step.instead_of?].iter().find(|flow| flow.source == step.source)
            });
            let mass = diverted.map(|flow| flow.mass).fold(supply.min(self.rooms[end]), f64::min);
            for step in path {
                self.add_flow(step.source, step.sink, mass);
                if let Some(sink) = step.instead_of {
                    self.add_flow(step.source, sink, -mass);
                }
            }
            supply -= mass;
            self.rooms[end] -= mass;
        }
    }

    fn add_flow(&mut self, source: usize, sink: usize, mass: f64) {
        let flows = &mut self.flows[sink];
        match flows.iter_mut().find(|flow| flow.source == source) {
            Some(flow) => flow.mass += mass,
            None => flows.push(Flow { source, mass }),
        }
        flows.retain(|flow| flow.mass > TRACE);
    }

    /// Dijkstra's search, from a source to the nearest sink that has room. The steps are given from
    /// that sink backward.
    fn cheapest_path(&mut self, first: usize) -> Option<Vec<Step>> {
        let Self { costs, rooms, flows, prices } = self;
        let priced = costs[first].iter().zip(&*prices);
        let mut lengths: Vec<_> = priced.map(|(cost, price)| cost + price).collect();
        let mut open = Vec::from_iter(0..prices.len());
        let direct = |&sink: &usize| Step { source: first, sink, instead_of: None };
        let mut steps: Vec<_> = open.iter().map(direct).collect();
        let mut is_reached = vec![false; costs.len()];
        is_reached[first] = true;
        loop {
            let nearest =
                (0..open.len()).min_by(|&a, &b| lengths[open[a]].total_cmp(&lengths[open[b]]))?;
            let sink = open.swap_remove(nearest);
            if rooms[sink] > TRACE {
                for (price, length) in prices.iter_mut().zip(&lengths) {
                    *price += (lengths[sink] - length).max(0.0);
                }
                let before = |step: &Step| Some(steps[step.instead_of?]);
                return Some(std::iter::successors(Some(steps[sink]), before).collect());
            }
            for &Flow { source, .. } in &flows[sink] {
                if is_reached[source] {
                    continue;
                }
                is_reached[source] = true;
                let so_far = lengths[sink] - costs[source][sink] - prices[sink];
                for &next in &open {
                    let length = so_far + costs[source][next] + prices[next];
                    if length < lengths[next] {
                        lengths[next] = length;
                        steps[next] = Step { source, sink: next, instead_of: Some(sink) };
                    }
                }
            }
        }
    }

    fn total_cost(&self) -> f64 {
        let costs = self.flows.iter().enumerate().flat_map(|(sink, flows)| {
            flows.iter().map(move |flow| flow.mass * self.costs[flow.source][sink])
        });
        costs.sum()
    }
}
