//! The native engine for simple paths: breadth-first search to find one, polynomial-delay enumeration to list them,
//! and dynamic programming to count them.

use num_bigint::BigUint;
use reductio_encodings::graph::Bfs;

use super::backtrack::PartialPath;
use super::guided::{GuidedPath, Lookahead};
use super::traversal::{find_shortest_path, find_topological_order};
use super::{PathContext, PathInstance, Paths};
use crate::graph::frontier::CountQuery;
use crate::portfolio::{SearchResult, SearchStatus, return_if_decided};
use crate::problems::frontier_count;
use crate::search::backtrack;
use crate::{Graph, Task, Value};

/// Up to this count limit, enumeration takes less time than choosing a vertex order for the frontier method.
const MAX_ENUMERATED_COUNT: u64 = 1000;

/// The `native` engine.
pub(super) fn run_native(paths: &Paths, context: &PathContext) -> SearchResult {
    match context.task {
        Task::Solve => {
            find_shortest_path(paths).map_or(Ok(SearchStatus::Exhausted), |path| context.report_solution(&path))
        }
        Task::List { .. } => enumerate_paths(paths, context),
        Task::Count { limit: Some(limit) } if limit <= context.threshold(MAX_ENUMERATED_COUNT) => {
            enumerate_paths(paths, context)
        }
        Task::Count { .. } => match find_topological_order(&paths.graph) {
            Some(order) => context.run_unpartitioned(|context| count_acyclic(paths, &order, context)),
            None => {
                let question = CountQuery::Paths { from: paths.from, to: paths.to };
                frontier_count::count_or(&paths.graph, question, context, &|context| enumerate_paths(paths, context))
            }
        },
    }
}

fn enumerate_paths(paths: &Paths, context: &PathContext) -> SearchResult {
    let root = PartialPath::new(paths);
    let Some(target) = paths.to else { return backtrack::search_tree(root, context) };
    let lookahead =
        ReachabilityLookahead { transpose: &paths.graph.to_reversed(), target, bfs: Bfs::new(paths.graph.len()) };
    backtrack::search_tree(GuidedPath::new(root, lookahead), context)
}

/// In a DAG every walk is a simple path, so the counts are summed along the topological `order`.
fn count_acyclic(paths: &Paths, order: &[usize], context: &PathContext) -> SearchResult {
    let mut incoming_counts = vec![BigUint::ZERO; order.len()];
    let mut poller = context.limits.new_poller();
    for &vertex in order {
        poller.tick()?;
        let count = std::mem::take(&mut incoming_counts[vertex]) + u32::from(paths.can_start(vertex));
        paths.graph.neighbors(vertex).for_each(|head| incoming_counts[head] += &count);
        if paths.can_end(vertex) {
            return_if_decided!(context.report_count(count));
        }
    }
    Ok(SearchStatus::Exhausted)
}

/// Keeps only the vertices from which `target` is still reachable, nearest first. Every branch then contains a
/// solution, so the delay between two solutions is polynomial.
#[derive(Clone)]
struct ReachabilityLookahead<'a> {
    transpose: &'a Graph,
    target: usize,
    bfs: Bfs,
}

impl Lookahead for ReachabilityLookahead<'_> {
    fn refine_choices(&mut self, path: &PartialPath, choices: &mut Vec<usize>) -> Option<Value> {
        // A non-empty path has a completion, so its only choice needs no test.
        if choices.len() > 1 || path.last_vertex().is_none() {
            self.bfs.restart(self.target);
            // The search advances only until it has reached the vertex of every choice.
            for &choice in choices.iter() {
                while !self.bfs.is_reached(path.get_next_vertex(choice))
                    && let Some(vertex) = self.bfs.pop()
                {
                    self.bfs.extend(self.transpose.neighbors(vertex).filter(|&tail| path.is_unvisited(tail)));
                }
            }
            let get_rank = |&choice: &usize| self.bfs.rank(path.get_next_vertex(choice));
            choices.retain(|choice| get_rank(choice).is_some());
            choices.sort_by_key(get_rank);
        }
        None
    }
}
