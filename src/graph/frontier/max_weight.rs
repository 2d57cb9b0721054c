//! Maximum-weight paths: each state stores its maximum weight and a back pointer.

use num_bigint::BigUint;

use super::simpath::{IN, Link, OUT, SimpathTransitions};
use super::states::State;
use super::sweep::{Accumulator, Counter, run_sweep};
use crate::{Graph, Limits, Stop, Value};

/// The maximum-weight paths between the specified endpoints.
pub struct MaxWeightPaths {
    /// The maximum weight.
    pub weight: Value,
    /// One path of that weight.
    pub path: Vec<usize>,
    /// The number of paths of that weight.
    pub count: BigUint,
}

/// The back pointers of one layer.
struct Layer {
    /// The incoming and the outgoing arc of each port.
    arcs: Vec<[(usize, usize); 2]>,
    /// For each state, its best predecessor and the label of that transition.
    back_pointers: Vec<(u32, [Link; 2])>,
}

struct WeightMaximizer<'a> {
    graph: &'a Graph,
    current: Vec<Value>,
    next: Vec<Value>,
    /// For each state, the number of partial solutions of maximum weight.
    ties: Counter,
    /// The weights of the last layer's arcs.
    arc_weights: Vec<[Value; 2]>,
    layers: Vec<Layer>,
    back_pointer_count: usize,
}

/// The (port, side) pairs that `links` select.
fn iter_selected(links: [Link; 2]) -> impl Iterator<Item = (usize, usize)> {
    [IN, OUT].into_iter().filter_map(move |side| match links[side] {
        Link::Port(port) => Some((port.into(), side)),
        Link::Keep => None,
    })
}

impl<'a, S: State> Accumulator<S, SimpathTransitions<'a, S>> for WeightMaximizer<'_> {
    fn start_layer(&mut self, transitions: &SimpathTransitions<'a, S>) {
        self.ties.start_layer(transitions);
        std::mem::swap(&mut self.current, &mut self.next);
        self.next.clear();
        let vertex = transitions.vertex as usize;
        let ports = transitions.ports.iter().map(|port| port.vertex as usize);
        let arcs: Vec<_> = ports.map(|port| [(port, vertex), (vertex, port)]).collect();
        let weight = |(tail, head)| self.graph.find_arc(tail, head).map_or(0, |arc| self.graph.weight(arc));
        self.arc_weights = arcs.iter().map(|arcs| arcs.map(weight)).collect();
        self.layers.push(Layer { arcs, back_pointers: Vec::new() });
    }

    fn record_transitions(
        &mut self,
        _: &SimpathTransitions<'a, S>,
        len: usize,
        sources: &[(u32, [Link; 2])],
        targets: &[u32],
    ) {
        let Some(Layer { back_pointers, .. }) = self.layers.last_mut() else { return };
        self.back_pointer_count += len - back_pointers.len();
        back_pointers.resize(len, (0, [Link::Keep; 2]));
        self.next.resize(len, Value::MIN);
        self.ties.next.grow(len);
        for (&(source, links), &target) in sources.iter().zip(targets) {
            let target = target as usize;
            let gain: Value = iter_selected(links).map(|(port, side)| self.arc_weights[port][side]).sum();
            let weight = self.current[source as usize] + gain;
            if weight > self.next[target] {
                (self.next[target], back_pointers[target]) = (weight, (source, links));
                self.ties.next.set_zero(target);
            }
            if weight == self.next[target] {
                self.ties.next.add(target, self.ties.current.get(source as usize), 1);
            }
        }
    }

    fn size_in_bytes(&self) -> usize {
        let weights = size_of::<Value>() * (self.current.capacity() + self.next.capacity());
        weights
            + self.ties.current.size_in_bytes()
            + self.ties.next.size_in_bytes()
            + size_of::<(u32, [Link; 2])>() * self.back_pointer_count
    }
}

/// Maximizes the weight over `transitions`, which generate each path of `graph` from `from` to `to` in one direction.
pub(super) fn maximize_weight<S: State>(
    graph: &Graph,
    [from, to]: [Option<usize>; 2],
    mut transitions: SimpathTransitions<S>,
    limits: &Limits,
) -> Result<Option<MaxWeightPaths>, Stop> {
    let (ties, arc_weights, layers) = (Counter::new(), Vec::new(), Vec::new());
    let mut maximizer =
        WeightMaximizer { graph, current: Vec::new(), next: vec![0], ties, arc_weights, layers, back_pointer_count: 0 };
    let Some(&accepting) = run_sweep(&mut transitions, &mut maximizer, limits)?.first() else { return Ok(None) };

    let mut arcs = Vec::new();
    let mut state = accepting;
    for layer in maximizer.layers.iter().rev() {
        let (source, links) = layer.back_pointers[state];
        arcs.extend(
            iter_selected(links)
                .map(|(port, side)| layer.arcs[port][side])
                .map(|(tail, head)| (tail as u32, head as u32)),
        );
        state = source as usize;
    }
    let (edges, oriented) =
        (Graph::new(graph.len(), &arcs, false), Graph::new(graph.len(), &arcs, graph.is_directed()));
    let may_start = |&vertex: &usize| edges.degree(vertex) == 1 && oriented.degree(vertex) == 1 && Some(vertex) != to;
    let first = from.or_else(|| (0..graph.len()).find(may_start)).map(|first| (first, first));
    let advance =
        |&(last, vertex): &(usize, usize)| Some((vertex, edges.neighbors(vertex).find(|&next| next != last)?));
    let path = std::iter::successors(first, advance).map(|(_, vertex)| vertex).collect();
    Ok(Some(MaxWeightPaths {
        weight: maximizer.next[accepting],
        path,
        count: maximizer.ties.next.to_biguint(accepting),
    }))
}
