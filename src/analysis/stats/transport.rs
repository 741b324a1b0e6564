//! The earth mover's distance, exactly, by successive shortest paths.

use glam::DVec2;

/// Less than this is rounding, not mass.
const TRACE: f64 = 1e-12;

/// The least total of mass times distance that carries the positive masses to the negative ones.
/// They must add up to zero.
pub(super) fn earth_movers_distance(masses: &[(DVec2, f64)]) -> f64 {
    let [mut sources, mut sinks] = [1.0, -1.0].map(|sign| {
        Vec::from_iter(
            masses.iter().map(|&(at, mass)| (at, sign * mass)).filter(|(_, mass)| *mass > TRACE),
        )
    });
    let costs = Vec::from_iter(
        sources
            .iter()
            .map(|source| Vec::from_iter(sinks.iter().map(|sink| source.0.distance(sink.0)))),
    );
    // For each sink, the sources that feed it. Its price keeps every path's steps from being negative.
    let (mut flows, mut prices) =
        (vec![Vec::<(usize, f64)>::new(); sinks.len()], vec![0.0; sinks.len()]);
    for (first, (_, left)) in sources.iter_mut().enumerate() {
        while *left > TRACE {
            let Some((end, steps)) =
                cheapest_path(first, &costs, &flows, &mut prices, |sink| sinks[sink].1 > TRACE)
            else {
                break;
            };
            let path = Vec::from_iter(
                std::iter::successors(Some(end), |&sink| steps[sink].1)
                    .map(|sink| (sink, steps[sink])),
            );
            let fed = |flows: &[Vec<(usize, f64)>], sink: usize, source| {
                flows[sink].iter().position(|flow| flow.0 == source)
            };
            let undone = path.iter().filter_map(|&(_, (source, before))| {
                Some(flows[before?][fed(&flows, before?, source)?].1)
            });
            let mass = undone.fold(left.min(sinks[end].1), f64::min);
            for (sink, (source, before)) in path {
                for (sink, change) in
                    [(sink, mass)].into_iter().chain(before.map(|before| (before, -mass)))
                {
                    match fed(&flows, sink, source) {
                        Some(index) => flows[sink][index].1 += change,
                        None => flows[sink].push((source, change)),
                    }
                    flows[sink].retain(|flow| flow.1 > TRACE);
                }
            }
            (*left, sinks[end].1) = (*left - mass, sinks[end].1 - mass);
        }
    }
    flows
        .iter()
        .enumerate()
        .flat_map(|(sink, fed)| {
            fed.iter().map(|&(source, mass)| mass * costs[source][sink]).collect::<Vec<_>>()
        })
        .sum()
}

/// The source from which a sink is reached, and the sink which that source gives up for it.
type Step = (usize, Option<usize>);

/// Dijkstra's search, from a source to the nearest sink that has room.
fn cheapest_path(
    first: usize,
    costs: &[Vec<f64>],
    flows: &[Vec<(usize, f64)>],
    prices: &mut [f64],
    has_room: impl Fn(usize) -> bool,
) -> Option<(usize, Vec<Step>)> {
    let mut lengths =
        Vec::from_iter(costs[first].iter().zip(&*prices).map(|(cost, price)| cost + price));
    let (mut steps, mut is_reached) = (vec![(first, None); prices.len()], vec![false; costs.len()]);
    let mut open = Vec::from_iter(0..prices.len());
    is_reached[first] = true;
    loop {
        let nearest =
            (0..open.len()).min_by(|&a, &b| lengths[open[a]].total_cmp(&lengths[open[b]]))?;
        let sink = open.swap_remove(nearest);
        if has_room(sink) {
            prices
                .iter_mut()
                .zip(&lengths)
                .for_each(|(price, length)| *price += (lengths[sink] - length).max(0.0));
            return Some((sink, steps));
        }
        for &(source, _) in
            flows[sink].iter().filter(|flow| !std::mem::replace(&mut is_reached[flow.0], true))
        {
            let so_far = lengths[sink] - costs[source][sink] - prices[sink];
            for &next in &open {
                let length = so_far + costs[source][next] + prices[next];
                if length < lengths[next] {
                    (lengths[next], steps[next]) = (length, (source, Some(sink)));
                }
            }
        }
    }
}
