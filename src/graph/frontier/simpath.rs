//! The transitions for paths and cycles: Knuth's SIMPATH (TAOCP 7.1.4), with one layer per vertex instead of per edge.
//!
//! The selected edges form disjoint path fragments. A state marks each frontier vertex as unused, interior, or an open
//! end of a fragment, in which case it stores the *mate*: the fragment's other end.

use super::Frontier;
use super::order::Order;
use super::states::{BitField, Layout, SlotAllocator, State};
use super::sweep::Transitions;
use crate::graph::connectivity::BfsForest;
use crate::{Graph, Limits, Stop};

const UNUSED: u32 = 0;
const INTERIOR: u32 = 1;
/// Values from `OPEN` up are open ends. They store the slot of the mate, or their own slot if the mate is an endpoint
/// of the whole path. In a directed graph they also store which side is open.
const OPEN: u32 = 2;

/// The two sides of a vertex on a path. In an undirected graph they are interchangeable.
pub(super) const IN: usize = 0;
pub(super) const OUT: usize = 1;

/// The paths or cycles to generate. A path has at least one edge, and a cycle at least three.
#[derive(Clone, Copy)]
pub(super) struct PathSpec {
    pub is_cycle: bool,
    /// Whether every vertex must be visited.
    pub is_spanning: bool,
    /// The first and the last vertex, if fixed.
    pub ends: [Option<u32>; 2],
}

/// The edge selected for one side of the current vertex.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Link {
    /// No new edge: the side is already connected, the path ends here, or the vertex is unused.
    Keep,
    /// The edge to the port with this index.
    Port(u8),
}

/// A neighbor of the current vertex that comes later in the order.
pub(super) struct Port {
    pub vertex: u32,
    slot: u32,
    /// Whether there is an arc from this neighbor, and an arc to it.
    sides: [bool; 2],
    /// Whether it is a fixed endpoint, which has only one edge.
    is_end: bool,
}

/// A state in which one side of the current vertex is decided.
#[derive(Clone, Copy)]
struct PartialState<S> {
    state: S,
    /// The slot of the far end of the fragment on the decided side, or `None` if the whole path ends there.
    mate: Option<u32>,
}

pub(super) struct SimpathTransitions<'a, S> {
    graph: &'a Graph,
    undirected: &'a Graph,
    order: &'a Order,
    spec: PathSpec,
    layout: Layout,
    /// The number of bits that store the side of an open end: 1 in a directed graph, else 0.
    side_bits: u32,
    /// The number of endpoints that are not fixed. The state's counter holds how many were chosen.
    free_end_count: u32,
    /// For each vertex, whether it can be a free endpoint.
    may_end: Vec<bool>,
    /// The bits that only open ends set.
    open_bits: S,
    slots: SlotAllocator,
    /// For each vertex, the number of unprocessed neighbors.
    unprocessed_counts: Vec<u32>,
    processed_count: usize,

    pub vertex: u32,
    pub ports: Vec<Port>,
    own_slot: Option<u32>,
    /// Whether the path may start, and finish, at the current vertex.
    end_sides: [bool; 2],
    is_end: bool,
    /// Neighbors with few undecided edges: their field, and whether each may remain unused, and remain open.
    degree_constraints: Vec<(BitField, bool, bool)>,
    /// A path completed in this layer is a solution if the state, masked by the first value, equals the second.
    completion_test: Option<(S, S)>,
}

pub(super) fn compute_layout(graph: &Graph, order: &Order) -> Layout {
    let open_ends = order.width << u32::from(graph.is_directed());
    Layout::new(order.width, OPEN as usize + open_ends - 1, 3)
}

impl<'a, S: State> SimpathTransitions<'a, S> {
    pub(super) fn new(frontier: &'a Frontier, spec: PathSpec, limits: &Limits) -> Result<Self, Stop> {
        let (graph, undirected, order) = (frontier.graph, &*frontier.undirected, &frontier.order);
        let layout = compute_layout(graph, order);
        let vertex_count = graph.len();
        let free_end_count =
            if spec.is_cycle { 0 } else { spec.ends.iter().filter(|end| end.is_none()).count() as u32 };
        let slots = (0..order.width as u32).map(|slot| layout.slot(slot));
        let all_ones = !S::from(0);
        let may_end = match free_end_count {
            0 => vec![false; vertex_count],
            _ if spec.is_spanning => find_larger_part(undirected, limits)?.unwrap_or_else(|| vec![true; vertex_count]),
            _ => vec![true; vertex_count],
        };
        Ok(Self {
            graph,
            undirected,
            order,
            spec,
            layout,
            side_bits: graph.is_directed().into(),
            free_end_count,
            may_end,
            open_bits: slots.fold(S::from(0), |bits, slot| bits.with(slot, all_ones.get(slot) & !INTERIOR)),
            slots: SlotAllocator::new(vertex_count),
            unprocessed_counts: (0..vertex_count as u32)
                .map(|vertex| undirected.degree(vertex as usize) as u32)
                .collect(),
            processed_count: 0,
            vertex: 0,
            ports: Vec::new(),
            own_slot: None,
            end_sides: [false; 2],
            is_end: false,
            degree_constraints: Vec::new(),
            completion_test: None,
        })
    }

    /// The accepting state. No other state has a counter of 3.
    fn get_accepting_state() -> S {
        !S::from(0)
    }

    fn encode_open_end(&self, other_end: u32, side: usize) -> u32 {
        OPEN + (other_end << self.side_bits | side as u32 & self.side_bits)
    }

    /// Returns the mate of the open end at `slot`, and the open side.
    fn decode_open_end(&self, slot: u32, value: u32) -> (Option<u32>, usize) {
        let other = (value - OPEN) >> self.side_bits;
        ((other != slot).then_some(other), ((value - OPEN) & self.side_bits) as usize)
    }

    /// Connects `side` of the current vertex to `port`.
    #[inline(always)]
    fn attach_port(&self, state: S, side: usize, port: &Port) -> Option<PartialState<S>> {
        let field = self.layout.slot(port.slot);
        match state.get(field) {
            _ if !port.sides[side] => None,
            UNUSED => Some(PartialState { state, mate: Some(port.slot) }),
            INTERIOR => None,
            value => {
                let (mate, open_side) = self.decode_open_end(port.slot, value);
                let is_allowed = !port.is_end && (self.side_bits == 0 || open_side != side);
                is_allowed.then(|| PartialState { state: state.with(field, INTERIOR), mate })
            }
        }
    }

    /// Ends the path on `side` of the current vertex.
    #[inline(always)]
    fn end_path(&self, state: S, side: usize) -> Option<PartialState<S>> {
        if !self.end_sides[side] {
            return None;
        }
        let chosen = state.get(self.layout.counter()) + u32::from(!self.is_end);
        (chosen <= self.free_end_count)
            .then(|| PartialState { state: state.with(self.layout.counter(), chosen), mate: None })
    }

    /// Connects `side`, the last open side of the current vertex, to each port from `first_port` on.
    #[inline(always)]
    fn extend_fragment(
        &self,
        partial: PartialState<S>,
        side: usize,
        first_port: usize,
        other_link: Link,
        emit: &mut impl FnMut(S, [Link; 2]),
    ) {
        for (index, port) in self.ports.iter().enumerate().skip(first_port) {
            let link = Link::Port(index as u8);
            let links = if side == OUT { [other_link, link] } else { [link, other_link] };
            if partial.mate != Some(port.slot) {
                if let Some(joined) = self.attach_port(partial.state, side, port) {
                    self.merge_fragments(joined, side, partial.mate, links, emit);
                }
            } else if self.spec.is_cycle && port.sides[side] && link != other_link {
                self.emit_if_solution(partial.state.with(self.layout.slot(port.slot), INTERIOR), links, emit);
            }
        }
    }

    /// Merges the two fragments that meet at the current vertex: `partial` on `side`, and the one that ends at
    /// `opposite`.
    #[inline(always)]
    fn merge_fragments(
        &self,
        partial: PartialState<S>,
        side: usize,
        opposite: Option<u32>,
        links: [Link; 2],
        emit: &mut impl FnMut(S, [Link; 2]),
    ) {
        let mut state = partial.state;
        if let Some(slot) = partial.mate {
            state = state.with(self.layout.slot(slot), self.encode_open_end(opposite.unwrap_or(slot), side));
        }
        if let Some(slot) = opposite {
            state = state.with(self.layout.slot(slot), self.encode_open_end(partial.mate.unwrap_or(slot), 1 - side));
        }
        match partial.mate.or(opposite) {
            Some(_) => self.emit_if_feasible(state, links, emit),
            None => self.emit_if_solution(state, links, emit),
        }
    }

    #[inline(always)]
    fn emit_if_feasible(&self, state: S, links: [Link; 2], emit: &mut impl FnMut(S, [Link; 2])) {
        let is_feasible = |&(field, may_be_unused, may_be_open): &(BitField, bool, bool)| match state.get(field) {
            UNUSED => may_be_unused,
            INTERIOR => true,
            _ => may_be_open,
        };
        if self.degree_constraints.iter().all(is_feasible) {
            emit(state, links);
        }
    }

    #[inline(always)]
    fn emit_if_solution(&self, state: S, links: [Link; 2], emit: &mut impl FnMut(S, [Link; 2])) {
        if self.completion_test.is_some_and(|(bits, value)| state & bits == value) {
            emit(Self::get_accepting_state(), links);
        }
    }

    fn is_fixed_end(&self, vertex: u32) -> bool {
        self.spec.ends.contains(&Some(vertex))
    }

    fn compute_completion_test(&self) -> Option<(S, S)> {
        let [from, to] = self.spec.ends;
        let is_unprocessed = |end: u32| self.order.positions[end as usize] as usize >= self.processed_count;
        if from.is_some_and(is_unprocessed) || to.is_some_and(is_unprocessed) || (from.is_some() && from == to) {
            return None;
        }
        if !self.spec.is_spanning {
            return Some((self.open_bits, S::from(0)));
        }
        let interior = self.slots.used().fold(S::from(0), |state, slot| state.with(self.layout.slot(slot), INTERIOR));
        (self.processed_count + self.slots.used().count() == self.order.vertices.len())
            .then_some((self.open_bits | interior, interior))
    }
}

impl<S: State> Transitions<S> for SimpathTransitions<'_, S> {
    type Label = [Link; 2];

    fn advance(&mut self) -> bool {
        let Some(&vertex) = self.order.vertices.get(self.processed_count) else { return false };
        self.processed_count += 1;
        self.vertex = vertex;
        self.own_slot = self.slots.release(vertex);
        self.is_end = self.is_fixed_end(vertex);
        self.end_sides =
            self.spec.ends.map(|end| end.map_or(!self.is_end && self.may_end[vertex as usize], |end| end == vertex));
        if self.side_bits == 0 {
            self.end_sides = [self.end_sides.contains(&true); 2];
        }
        self.ports.clear();
        self.degree_constraints.clear();
        for &next in self.undirected.adjacency_list(vertex as usize) {
            if (self.order.positions[next as usize] as usize) < self.processed_count {
                continue;
            }
            let (slot, is_end) = (self.slots.allocate(next), self.is_fixed_end(next));
            let sides = [(next, vertex), (vertex, next)]
                .map(|(tail, head)| self.graph.find_arc(tail as usize, head as usize).is_some());
            self.ports.push(Port { vertex: next, slot, sides, is_end });

            self.unprocessed_counts[next as usize] -= 1;
            let available_edges =
                self.unprocessed_counts[next as usize] + u32::from(is_end || self.may_end[next as usize]);
            let may_be_unused = available_edges >= 2 || !(self.spec.is_spanning || is_end);
            if !may_be_unused || available_edges == 0 {
                self.degree_constraints.push((self.layout.slot(slot), may_be_unused, available_edges > 0));
            }
        }
        self.completion_test = self.compute_completion_test();
        true
    }

    #[inline(always)]
    fn emit_successors(&self, state: S, mut emit: impl FnMut(S, Self::Label)) {
        const UNCHANGED: [Link; 2] = [Link::Keep; 2];
        let emit = &mut emit;
        if state == Self::get_accepting_state() {
            return emit(state, UNCHANGED);
        }
        let (own_slot, value, state) = match self.own_slot.map(|slot| (slot, self.layout.slot(slot))) {
            Some((slot, field)) => (slot, state.get(field), state.with(field, UNUSED)),
            None => (0, UNUSED, state),
        };
        if value >= OPEN {
            let (mate, side) = self.decode_open_end(own_slot, value);
            if let Some(ended) = self.end_path(state, side) {
                self.merge_fragments(ended, side, mate, UNCHANGED, emit);
            }
            if !self.is_end {
                self.extend_fragment(PartialState { state, mate }, side, 0, Link::Keep, emit);
            }
            return;
        }
        if value == INTERIOR || !(self.spec.is_spanning || self.is_end) {
            self.emit_if_feasible(state, UNCHANGED, emit);
        }
        if value == INTERIOR {
            return;
        }
        // In an undirected graph, each pair of links is generated in one order only.
        let directed = self.side_bits == 1;
        for side in [IN, OUT].into_iter().take(1 + usize::from(directed)) {
            if let Some(ended) = self.end_path(state, side) {
                self.extend_fragment(ended, 1 - side, 0, Link::Keep, emit);
            }
        }
        for (index, port) in self.ports.iter().enumerate().filter(|_| !self.is_end) {
            if let Some(partial) = self.attach_port(state, IN, port) {
                self.extend_fragment(partial, OUT, if directed { 0 } else { index + 1 }, Link::Port(index as u8), emit);
            }
        }
    }

    fn get_multiplicity(_: Self::Label) -> u64 {
        1
    }

    fn is_accepting(&self, state: S) -> bool {
        state == Self::get_accepting_state()
    }
}

/// Returns whether each vertex is in the larger part, if the graph is bipartite with unequal parts. A Hamilton path
/// alternates between the parts, so both its endpoints are in the larger one.
fn find_larger_part(graph: &Graph, limits: &Limits) -> Result<Option<Vec<bool>>, Stop> {
    let odd = BfsForest::new(graph, limits)?.has_odd_depth;
    let balance = odd.iter().map(|&odd| if odd { 1 } else { -1 }).sum::<i64>();
    let is_unbalanced_bipartite = balance != 0 && graph.edges().all(|(u, v)| odd[u] != odd[v]);
    Ok(is_unbalanced_bipartite.then(|| odd.iter().map(|&odd| odd == (balance > 0)).collect()))
}
