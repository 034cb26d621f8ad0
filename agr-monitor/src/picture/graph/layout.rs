//! Places a graph in layers, with each edge's label as a box of its own between them, so that no label
//! covers anything. Layers follow each other *along*; the boxes of one lie side by side *across*.

use std::collections::VecDeque;

/// The room for one arrow on a node's side.
const PORT: f32 = 11.0;
const SWEEPS: usize = 12;

/// A node or a label.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spot {
    pub layer: usize,
    /// Along, then across.
    pub middle: [f32; 2],
    pub size: [f32; 2],
}

#[derive(Debug)]
pub struct Layout {
    /// The nodes, then the edges' labels.
    pub spots: Vec<Spot>,
    /// For each edge, where across it leaves its sender and meets its receiver.
    pub ports: Vec<[f32; 2]>,
    /// Where along each layer starts and ends.
    pub layers: Vec<[f32; 2]>,
    pub size: [f32; 2],
}

/// Each node's distance from the nearest of those that start conversations, so that no edge skips a rank.
pub fn ranks(initiative: &[f32], edges: &[[usize; 2]]) -> Vec<usize> {
    let mut neighbours = vec![Vec::new(); initiative.len()];
    for &[from, to] in edges {
        neighbours[from].push(to);
        neighbours[to].push(from);
    }
    let mut order: Vec<_> = (0..initiative.len()).collect();
    order.sort_by(|a, b| initiative[*b].total_cmp(&initiative[*a]));
    let (mut ranks, mut queue) = (vec![None; order.len()], VecDeque::new());
    for &node in order.iter().filter(|it| initiative[**it] > 0.1) {
        if neighbours[node].iter().all(|it| ranks[*it].is_none()) {
            ranks[node] = Some(0);
            queue.push_back((node, 0));
        }
    }
    loop {
        while let Some((node, rank)) = queue.pop_front() {
            for &next in &neighbours[node] {
                if ranks[next].is_none() {
                    ranks[next] = Some(rank + 1);
                    queue.push_back((next, rank + 1));
                }
            }
        }
        let Some(&root) = order.iter().find(|it| ranks[**it].is_none()) else {
            return ranks.into_iter().flatten().collect();
        };
        ranks[root] = Some(0);
        queue.push_back((root, 0));
    }
}

impl Layout {
    /// `sizes` are those of the nodes, then of the labels.
    pub fn new(
        ranks: &[usize],
        edges: &[[usize; 2]],
        sizes: impl Iterator<Item = [f32; 2]>,
    ) -> Self {
        let nodes = ranks.len();
        // An edge within one rank turns round at its label.
        let of_labels = edges
            .iter()
            .map(|[from, to]| 2 * ranks[*from].min(ranks[*to]) + 1);
        let layers = ranks.iter().map(|rank| 2 * rank).chain(of_labels);
        let spot = |(layer, size)| Spot {
            layer,
            size,
            ..Spot::default()
        };
        let mut spots: Vec<_> = layers.zip(sizes).map(spot).collect();
        // For each node, the ends of edges on its near side and on its far side.
        let mut sides = vec![[Vec::new(), Vec::new()]; nodes];
        for (edge, ends) in edges.iter().enumerate() {
            for (end, &node) in ends.iter().enumerate() {
                sides[node][usize::from(spots[nodes + edge].layer > spots[node].layer)]
                    .push((edge, end));
            }
        }
        for (spot, [near, far]) in spots.iter_mut().zip(&sides) {
            spot.size[1] = spot.size[1].max((near.len().max(far.len()) + 1) as f32 * PORT);
        }
        let mut members = vec![Vec::new(); spots.iter().map(|it| it.layer + 1).max().unwrap_or(0)];
        spots
            .iter()
            .enumerate()
            .for_each(|(index, it)| members[it.layer].push(index));

        let layers_in_turn = (0..members.len())
            .step_by(2)
            .cycle()
            .take(SWEEPS * members.len().div_ceil(2));
        let settle = |spots: &mut [Spot], layer: usize, other: &dyn Fn(usize, usize) -> usize| {
            let wish = |node: usize| {
                mean(
                    sides[node]
                        .iter()
                        .flatten()
                        .map(|&(edge, end)| spots[other(edge, end)].middle[1]),
                )
            };
            let mut wishes: Vec<_> = members[layer].iter().map(|&it| (wish(it), it)).collect();
            wishes.sort_by(|a, b| a.0.total_cmp(&b.0));
            spread(spots, &wishes, 28.0);
        };
        // Nodes move towards their partners, labels line up between them, and nodes move to their labels.
        for layer in layers_in_turn {
            settle(&mut spots, layer, &|edge, end| edges[edge][1 - end]);
        }
        for layer in (1..members.len()).step_by(2) {
            // In the order of the side with more nodes, which then has no crossing. The edges of a pair stay together.
            let is_far_fuller = members
                .get(layer + 1)
                .is_some_and(|far| far.len() > members[layer - 1].len());
            let key = |label: usize| {
                let [from, to] = edges[label - nodes];
                let mut ends = [from, to].map(|it| {
                    (
                        (spots[it].layer > layer) != is_far_fuller,
                        spots[it].middle[1] as i32,
                    )
                });
                ends.sort_unstable();
                (ends[0].1, ends[1].1, ranks[from], from)
            };
            let mut order = members[layer].clone();
            order.sort_by_key(|it| key(*it));
            let wishes: Vec<_> = order
                .into_iter()
                .map(|it| (key(it).0.midpoint(key(it).1) as f32, it))
                .collect();
            spread(&mut spots, &wishes, 8.0);
        }
        for layer in (0..members.len()).step_by(2) {
            settle(&mut spots, layer, &|edge, _| nodes + edge);
        }
        let edge = |sign: f32| {
            spots
                .iter()
                .map(move |it| sign * it.middle[1] + it.size[1] / 2.0)
        };
        let [before, after] = [-1.0, 1.0].map(|sign| edge(sign).reduce(f32::max).unwrap_or(0.0));
        spots.iter_mut().for_each(|it| it.middle[1] += before);

        let (mut ports, mut climbs) = (vec![[0.0; 2]; edges.len()], vec![0.0_f32; members.len()]);
        for (node, sides) in sides.iter_mut().enumerate() {
            for side in sides {
                let label = |edge: usize| spots[nodes + edge];
                side.sort_by(|a, b| label(a.0).middle[1].total_cmp(&label(b.0).middle[1]));
                let step = spots[node].size[1] / (side.len() + 1) as f32;
                for (place, &(edge, end)) in side.iter().enumerate() {
                    let port = spots[node].middle[1] - spots[node].size[1] / 2.0
                        + step * (place + 1) as f32;
                    let gap = &mut climbs[label(edge).layer.min(spots[node].layer)];
                    *gap = gap.max((port - label(edge).middle[1]).abs());
                    ports[edge][end] = port;
                }
            }
        }
        let (mut layers, mut along) = (Vec::new(), 0.0);
        for (members, climb) in members.iter().zip(climbs) {
            let depth = members
                .iter()
                .map(|it| spots[*it].size[0])
                .fold(0.0, f32::max);
            members
                .iter()
                .for_each(|it| spots[*it].middle[0] = along + depth / 2.0);
            layers.push([along, along + depth]);
            along += depth + (32.0 + climb / 2.5).min(340.0).round();
        }
        let size = [layers.last().map_or(0.0, |it| it[1]), before + after];
        Self {
            spots,
            ports,
            layers,
            size,
        }
    }
}

fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let (sum, count) = values.fold((0.0, 0.0), |(sum, count), it| (sum + it, count + 1.0));
    sum / f32::max(count, 1.0)
}

/// Puts each box as near to its wish as their order and sizes allow: those that would overlap move as one.
fn spread(spots: &mut [Spot], wishes: &[(f32, usize)], gap: f32) {
    // Each run's sum of shifts from the packed position, and its length.
    let (mut runs, mut packed) = (Vec::<(f32, usize)>::new(), 0.0);
    for &(wish, index) in wishes {
        let spot = &mut spots[index];
        spot.middle[1] = packed + spot.size[1] / 2.0;
        packed += spot.size[1] + gap;
        let mut run = (wish - spot.middle[1], 1);
        while let Some(last) = runs.pop_if(|last| last.0 / last.1 as f32 >= run.0 / run.1 as f32) {
            run = (run.0 + last.0, run.1 + last.1);
        }
        runs.push(run);
    }
    let shifts = runs
        .iter()
        .flat_map(|&(sum, length)| std::iter::repeat_n(sum / length as f32, length));
    for (&(_, index), shift) in wishes.iter().zip(shifts) {
        spots[index].middle[1] += shift;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_boxes_overlap_and_each_label_lies_next_to_both_its_nodes() {
        for seed in 0..200 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let nodes = rng.usize(1..25);
            let edges: Vec<_> = (0..rng.usize(..60))
                .map(|_| [rng.usize(..nodes), rng.usize(..nodes)])
                .collect();
            let initiative: Vec<_> = (0..nodes).map(|_| rng.f32() * 2.0 - 1.5).collect();
            let sizes =
                std::iter::repeat_with(|| [20.0 + rng.f32() * 150.0, 20.0 + rng.f32() * 40.0]);
            let Layout { spots, size, .. } =
                Layout::new(&ranks(&initiative, &edges), &edges, sizes);
            for (index, a) in spots.iter().enumerate() {
                let inside = |axis: usize| {
                    (a.middle[axis] - size[axis] / 2.0).abs()
                        <= (size[axis] - a.size[axis]) / 2.0 + 0.1
                };
                assert!(inside(0) && inside(1), "seed {seed}");
                for b in &spots[..index] {
                    let apart = |axis: usize| {
                        (a.middle[axis] - b.middle[axis]).abs()
                            >= (a.size[axis] + b.size[axis]) / 2.0
                    };
                    assert!(apart(0) || apart(1), "seed {seed}");
                }
            }
            for (ends, label) in edges.iter().zip(&spots[nodes..]) {
                assert!(
                    ends.iter()
                        .all(|it| spots[*it].layer.abs_diff(label.layer) == 1),
                    "seed {seed}"
                );
            }
        }
    }
}
