//! Necessary conditions for a Hamilton path or cycle that can be checked in near-linear time. They also restrict the
//! endpoints of a path.

use std::borrow::Cow;
use std::cmp::Reverse;

use itertools::Itertools;

use super::cycle_reduction::MIN_VERTEX_COUNT;
use super::{HamiltonInstance, Shape, VertexFormatter};
use crate::graph::connectivity::{BfsForest, find_unreachable_vertex};
use crate::graph::cuts::{count_components_after_removal, find_leaf_blocks};
use crate::problems::paths::PathInstance;
use crate::{Graph, Limits, Stop};

/// Maximum number of vertices that a message lists.
const MAX_LISTED_VERTICES: usize = 6;

/// Candidates for the endpoints of a path. If a solution exists, one has its endpoints among them.
pub(super) struct Endpoints {
    /// The candidates for the first vertex.
    pub firsts: Vec<usize>,
    /// The candidates for the last vertex.
    pub lasts: Vec<usize>,
}

impl Endpoints {
    /// Every endpoint that `instance` allows.
    pub(super) fn new(instance: &HamiltonInstance) -> Self {
        let vertices = 0..instance.graph.len();
        let firsts = vertices.clone().filter(|&vertex| instance.can_start(vertex)).collect();
        Self { firsts, lasts: vertices.filter(|&vertex| instance.can_end(vertex)).collect() }
    }
}

/// Runs every check, and returns the reason why `instance` has no solution if one of them fails.
pub(super) fn find_obstruction(
    instance: &HamiltonInstance,
    format_vertex: VertexFormatter,
    limits: &Limits,
) -> ObstructionResult {
    if instance.graph.len() < MIN_VERTEX_COUNT {
        return Ok(None);
    }
    let mut check = ObstructionCheck::new(instance, format_vertex, limits);
    check.find_endpoint_obstruction()?.map_or_else(|| check.find_toughness_violation(), |reason| Ok(Some(reason)))
}

/// Checks the conditions on an instance of at least [`MIN_VERTEX_COUNT`] vertices.
pub(super) struct ObstructionCheck<'a> {
    instance: &'a HamiltonInstance,
    /// The underlying undirected graph.
    undirected: Cow<'a, Graph>,
    format_vertex: VertexFormatter<'a>,
    limits: &'a Limits,
    /// The endpoints that the checks so far allow.
    pub endpoints: Endpoints,
}

/// The reason why there is no solution, if one was found.
type ObstructionResult = Result<Option<String>, Stop>;

impl<'a> ObstructionCheck<'a> {
    pub(super) fn new(instance: &'a HamiltonInstance, format_vertex: VertexFormatter<'a>, limits: &'a Limits) -> Self {
        Self {
            instance,
            undirected: instance.graph.to_undirected(),
            format_vertex,
            limits,
            endpoints: Endpoints::new(instance),
        }
    }

    /// Checks connectivity, leaf blocks and bipartite balance, and restricts `endpoints` accordingly.
    pub(super) fn find_endpoint_obstruction(&mut self) -> ObstructionResult {
        let format_vertex = self.format_vertex;
        if let Shape::Path { from: Some(from), to: Some(to) } = self.instance.shape
            && from == to
        {
            return Ok(Some(format!("only a cycle can both start and end at {}", format_vertex(from))));
        }
        let forest = BfsForest::new(&self.undirected, self.limits)?;
        if let [first, second, ..] = forest.roots[..] {
            return Ok(Some(format!(
                "{} and {} are in different connected components",
                format_vertex(first),
                format_vertex(second)
            )));
        }
        if let Some((tail, head)) = self.find_unreachable_pair()? {
            return Ok(Some(format!("there is no path from {} to {}", format_vertex(tail), format_vertex(head))));
        }
        Ok(self.check_leaf_blocks()?.or_else(|| self.check_bipartite_balance(&forest.has_odd_depth)))
    }

    /// Two vertices of a directed graph that a solution must connect in this order, although no path does.
    fn find_unreachable_pair(&self) -> Result<Option<(usize, usize)>, Stop> {
        let (graph, start) = (&self.instance.graph, self.instance.start());
        if !graph.is_directed() {
            return Ok(None);
        }
        if let Some(start) = start
            && let Some(vertex) = find_unreachable_vertex(graph, start, self.limits)?
        {
            return Ok(Some((start, vertex)));
        }
        let Some(end) = self.instance.target() else { return Ok(None) };
        Ok(find_unreachable_vertex(&graph.to_reversed(), end, self.limits)?.map(|vertex| (vertex, end)))
    }

    /// A leaf block is attached by one cut vertex, so it contains an endpoint of every Hamilton path.
    fn check_leaf_blocks(&mut self) -> ObstructionResult {
        let (format_vertex, pendants) = (self.format_vertex, find_leaf_blocks(&self.undirected, self.limits)?);
        let [first, second, rest @ ..] = &pendants[..] else { return Ok(None) };
        if self.instance.is_cycle() {
            let (cut_vertex, separated) = (format_vertex(first.cut_vertex), format_vertex(first.vertices[0]));
            return Ok(Some(format!("{cut_vertex} is a cut vertex: a cycle through {separated} would visit it twice")));
        }
        let mut block_ids = vec![0u8; self.undirected.len()];
        for (block, block_id) in [(first, 1), (second, 2)] {
            block.vertices.iter().for_each(|&vertex| block_ids[vertex] = block_id);
        }
        if rest.is_empty() && self.restrict_endpoints(|vertex| block_ids[vertex] == 1, |vertex| block_ids[vertex] == 2)
        {
            return Ok(None);
        }
        let vertex_list =
            self.format_vertex_list(&pendants.iter().map(|block| block.vertices[0]).sorted().collect_vec());
        Ok(Some(format!(
            "{vertex_list} are in different leaf blocks, each of which must contain an endpoint of the path"
        )))
    }

    /// In a bipartite graph, a path alternates between the sides.
    fn check_bipartite_balance(&mut self, odd: &[bool]) -> Option<String> {
        if self.undirected.edges().any(|(u, v)| odd[u] == odd[v]) {
            return None;
        }
        let odd_count = odd.iter().filter(|&&odd| odd).count();
        let even_count = odd.len() - odd_count;
        let in_larger_side = |vertex: usize| odd[vertex] == (odd_count > even_count);
        let consequence = match (odd_count.abs_diff(even_count), self.instance.is_cycle()) {
            (0, true) => return None,
            (0, false) if self.restrict_endpoints(|vertex| !odd[vertex], |vertex| odd[vertex]) => return None,
            (0, false) => "so the path must end on the side where it does not start",
            (1, false) if self.restrict_endpoints(in_larger_side, in_larger_side) => return None,
            (1, false) => "so the path must start and end on the larger side",
            (_, false) => "and a path alternates between them",
            (_, true) => "and a cycle alternates between them",
        };
        Some(format!(
            "the graph is bipartite, with sides of {} and {} vertices, {consequence}",
            odd_count.max(even_count),
            odd_count.min(even_count)
        ))
    }

    /// Keeps the endpoints that allow a path with one endpoint in each set. Returns whether any remain.
    fn restrict_endpoints(
        &mut self,
        in_first_set: impl Fn(usize) -> bool,
        in_second_set: impl Fn(usize) -> bool,
    ) -> bool {
        let Endpoints { firsts, lasts } = &mut self.endpoints;
        let intersects = |endpoints: &[usize], in_set: &dyn Fn(usize) -> bool| endpoints.iter().any(|&end| in_set(end));
        let allows_forward = intersects(firsts, &in_first_set) && intersects(lasts, &in_second_set);
        // If every solution can be reversed, one direction suffices.
        let is_reversible = !self.instance.graph.is_directed() && firsts == lasts;
        let allows_backward = !is_reversible && intersects(firsts, &in_second_set) && intersects(lasts, &in_first_set);
        firsts.retain(|&first| (allows_forward && in_first_set(first)) || (allows_backward && in_second_set(first)));
        lasts.retain(|&last| (allows_forward && in_second_set(last)) || (allows_backward && in_first_set(last)));
        allows_forward || allows_backward
    }

    /// Removing k vertices splits a Hamilton cycle into at most k segments, and a path into at most k + 1 (Chvátal's
    /// toughness condition). The removed sets are a path's required endpoints plus the vertices of highest degree.
    pub(super) fn find_toughness_violation(&self) -> ObstructionResult {
        let (required_endpoints, extra_segments) = match self.instance.shape {
            Shape::Path { from, to } => (from.into_iter().chain(to).collect_vec(), 1),
            Shape::Cycle { .. } => (Vec::new(), 0),
        };
        // Removing an endpoint adds no segment.
        let get_removal_key =
            |vertex: &usize| (!required_endpoints.contains(vertex), Reverse(self.undirected.degree(*vertex)));
        let order = (0..self.undirected.len()).sorted_by_key(get_removal_key).collect_vec();
        let component_counts = count_components_after_removal(&self.undirected, &order, self.limits)?;
        let removed_count = (required_endpoints.len().max(1)..order.len()).find(|&removed_count| {
            component_counts[removed_count] > removed_count - required_endpoints.len() + extra_segments
        });
        Ok(removed_count.map(|removed_count| {
            let vertex_list = self.format_vertex_list(&order[..removed_count]);
            format!(
                "removing {vertex_list} leaves {} components, more than a path or cycle can connect through them",
                component_counts[removed_count]
            )
        }))
    }

    fn format_vertex_list(&self, vertices: &[usize]) -> String {
        let names = vertices.iter().take(MAX_LISTED_VERTICES).map(|&vertex| (self.format_vertex)(vertex));
        let remainder =
            (vertices.len() > MAX_LISTED_VERTICES).then(|| format!("{} more", vertices.len() - MAX_LISTED_VERTICES));
        match names.chain(remainder).collect_vec().split_last() {
            Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
            only => only.map(|(only, _)| only.clone()).unwrap_or_default(),
        }
    }
}
