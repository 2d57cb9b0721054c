//! Bottom-up dynamic programming over a [branch decomposition](super::branch_decomposition).
//!
//! It decides a graph of small width. In any other graph, it replaces the narrow regions by small tables.

use itertools::Itertools;

use super::branch_decomposition::Subgraph;
use super::table::{Backpointer, EDGE_TABLE, JoinResult, JoinSpec, PartialSolution, SlotMask, find_max_degrees};
use super::two_factor::TwoFactor;
use crate::job::EngineContext;
use crate::{Graph, Stop};

/// Maximum number of rows of a table. The gadgets of the Flinders graphs need up to 3000.
const MAX_ROWS: usize = 1 << 12;
/// The same limit while the tables may still decide the whole graph, which justifies much more time.
const MAX_ROWS_IF_NARROW: usize = 1 << 17;
/// Maximum boundary size of a narrow graph. At 12, the tables of a grid stay within [`MAX_ROWS_IF_NARROW`].
const MAX_NARROW_WIDTH: usize = 12;
/// The backpointers may use the memory limit divided by this.
const MEMORY_DIVISOR: u64 = 4;

/// The result of the dynamic program.
pub(super) enum TableResult {
    /// A Hamilton cycle.
    Cycle(TwoFactor),
    /// The graph has no Hamilton cycle.
    NoCycle,
    /// Some tables were too large to join.
    Partial(PartialTables),
}

/// The computed tables, with a witness (a set of edges) for each row.
///
/// If the graph has a Hamilton cycle, it has one that equals a witness within each root subgraph.
pub(super) struct PartialTables {
    pub subgraphs: Vec<Subgraph>,
    /// The backpointers of each subgraph's rows. Empty for a leaf, and for a subgraph without a table.
    pub backpointers: Vec<Vec<Backpointer>>,
    /// The table of each root: a subgraph that has a table while its parent has none.
    rows: Vec<Option<Vec<PartialSolution>>>,
}

/// Computes the tables of `subgraphs`, a decomposition of `graph`, as far as they stay within the row limits.
pub(super) fn compute_tables(
    graph: &Graph,
    subgraphs: Vec<Subgraph>,
    context: &EngineContext,
) -> Result<TableResult, Stop> {
    let limits = &context.limits;
    let is_complete = subgraphs.last().is_some_and(|subgraph| subgraph.interior_count == graph.len());
    let max_width = context.threshold(MAX_NARROW_WIDTH);
    let is_narrow = is_complete && subgraphs.iter().all(|subgraph| subgraph.boundary.len() <= max_width);
    let default_max_rows = context.threshold(MAX_ROWS);
    let mut max_rows = if is_narrow { context.threshold(MAX_ROWS_IF_NARROW) } else { default_max_rows };
    let mut remaining_rows = (limits.max_memory() / MEMORY_DIVISOR) as usize / size_of::<Backpointer>();
    let rows = subgraphs.iter().map(|subgraph| subgraph.children.is_none().then(|| EDGE_TABLE.to_vec())).collect();
    let mut tables = PartialTables { backpointers: vec![Vec::new(); subgraphs.len()], subgraphs, rows };
    // For each vertex, the sum of its maximum degrees in the tables of all roots.
    let mut available_degrees = (0..graph.len()).map(|vertex| graph.degree(vertex) as u32).collect_vec();
    let mut poller = limits.new_poller();

    for parent in 0..tables.subgraphs.len() {
        let Some(children) = tables.subgraphs[parent].children else { continue };
        let [Some(left), Some(right)] = children.map(|child| tables.get_table(child)) else { continue };
        let iter_child_degrees = || [left, right].into_iter().flat_map(iter_max_degrees);
        iter_child_degrees().for_each(|(vertex, degree)| available_degrees[vertex] -= degree);
        let spec = build_join_spec(
            &tables.subgraphs[parent],
            [left.0, right.0],
            &available_degrees,
            graph.len(),
            max_rows.min(remaining_rows),
        );
        match spec.join_tables([left, right], &mut poller)? {
            JoinResult::Cycle(backpointer) => {
                tables.backpointers[parent] = vec![backpointer];
                return Ok(TableResult::Cycle(TwoFactor::from_edges(graph.len(), tables.reconstruct_edges(parent, 0))));
            }
            JoinResult::Table(rows, _) if rows.is_empty() => return Ok(TableResult::NoCycle),
            JoinResult::Table(rows, mut backpointers) => {
                context.add_statistic("ways", rows.len() as u64);
                remaining_rows -= rows.len();
                iter_max_degrees((&tables.subgraphs[parent].boundary, &rows))
                    .for_each(|(vertex, degree)| available_degrees[vertex] += degree);
                backpointers.shrink_to_fit();
                (tables.rows[parent], tables.backpointers[parent]) = (Some(rows), backpointers);
                children.into_iter().for_each(|child| tables.rows[child] = None);
            }
            JoinResult::TooLarge => {
                iter_child_degrees().for_each(|(vertex, degree)| available_degrees[vertex] += degree);
                max_rows = default_max_rows;
            }
        }
    }
    Ok(TableResult::Partial(tables))
}

/// Each boundary vertex with its maximum degree in the table.
fn iter_max_degrees((boundary, rows): (&[u32], &[PartialSolution])) -> impl Iterator<Item = (usize, u32)> {
    let get_max_degree = find_max_degrees(rows);
    boundary.iter().enumerate().map(move |(slot, &vertex)| (vertex as usize, get_max_degree(slot)))
}

/// The join of children with `boundaries` into `parent`, given the `available_degrees` of all other roots.
fn build_join_spec(
    parent: &Subgraph,
    boundaries: [&[u32]; 2],
    available_degrees: &[u32],
    vertex_count: usize,
    max_rows: usize,
) -> JoinSpec {
    let mut vertices = parent.boundary.clone();
    for vertex in boundaries.into_iter().flatten() {
        if !vertices.contains(vertex) {
            vertices.push(*vertex);
        }
    }
    let mask_slots_below = |degree| {
        vertices.iter().positions(|&vertex| available_degrees[vertex as usize] < degree).map(|slot| 1 << slot).sum()
    };
    let retained = ((1u32 << parent.boundary.len()) - 1) as SlotMask;
    let spans_graph = parent.interior_count + parent.boundary.len() == vertex_count;
    JoinSpec {
        retained,
        needs_degree_one: mask_slots_below(2),
        needs_degree_two: mask_slots_below(1),
        spans_graph,
        max_rows,
        vertices,
    }
}

impl PartialTables {
    fn get_table(&self, subgraph: usize) -> Option<(&[u32], &[PartialSolution])> {
        Some((&self.subgraphs[subgraph].boundary, self.rows[subgraph].as_ref()?))
    }

    /// The roots, which partition the edges of the graph, each with its number of rows.
    pub(super) fn iter_roots(&self) -> impl Iterator<Item = (usize, usize)> {
        self.rows.iter().enumerate().filter_map(|(subgraph, rows)| Some((subgraph, rows.as_ref()?.len())))
    }

    /// The witness of `row` in the table of `subgraph`.
    pub(super) fn reconstruct_edges(&self, subgraph: usize, row: u32) -> Vec<(usize, usize)> {
        let (mut edges, mut stack) = (Vec::new(), vec![(subgraph, row)]);
        while let Some((subgraph, row)) = stack.pop() {
            let Subgraph { boundary, children, .. } = &self.subgraphs[subgraph];
            match children {
                Some(children) => stack.extend(children.iter().copied().zip(self.backpointers[subgraph][row as usize])),
                None if row == 1 => edges.push((boundary[0] as usize, boundary[1] as usize)),
                None => {}
            }
        }
        edges
    }
}
