//! Branch and cut on the [relaxation](super::relaxation), best bound first.
//!
//! A subproblem is pruned only by an exact bound. If its LP solution is a path, that path is reported and the other
//! paths are partitioned by the first of its edges that they lack (Lawler, 1972), so a count reports each path once.

use std::collections::BinaryHeap;
use std::rc::Rc;

use itertools::Itertools;

use super::greedy::insert_detours;
use super::relaxation::Relaxation;
use super::separation::find_violated_cuts;
use crate::portfolio::{SearchResult, SearchStatus, return_if_decided};
use crate::problems::paths::{PathContext, PathInstance, Paths};
use crate::{Graph, Stop, Task, Value};

/// The maximum number of degree rows and of edges. The explicit basis inverse then takes about 50 MB.
const MAX_DEGREE_ROWS: usize = 2000;
const MAX_EDGES: usize = 200_000;
/// The maximum number of separation rounds in one subproblem, after which it branches.
const MAX_ROUNDS: usize = 200;
/// A value within this distance of 0 or 1 is integral.
const INTEGRALITY_TOLERANCE: f64 = 1e-4;

/// A column and its value.
type Decision = (usize, bool);
/// The decisions of a subproblem, in chunks that it shares with its relatives.
type Decisions = Vec<Rc<[Decision]>>;

/// Whether the LP of `graph` is small enough.
pub(super) fn is_applicable(graph: &Graph) -> bool {
    graph.len() << usize::from(graph.is_directed()) <= MAX_DEGREE_ROWS && graph.edges().nth(MAX_EDGES).is_none()
}

/// Reports every path within the objective cutoff. It cannot be partitioned.
pub(super) fn search(paths: &Paths, context: &PathContext) -> SearchResult {
    let graph = &paths.graph;
    for vertex in (0..graph.len()).filter(|&vertex| paths.can_start(vertex) && paths.can_end(vertex)) {
        return_if_decided!(context.report_if_improving(&vec![vertex]));
    }
    if graph.is_empty() || (paths.from.is_some() && paths.from == paths.to) {
        return Ok(SearchStatus::Exhausted);
    }
    let total_magnitude: Value = (0..graph.arc_count()).map(|arc| graph.weight(arc).abs()).sum();
    let get_min_weight = || context.objective_cutoff().unwrap_or(Value::MIN).max(-total_magnitude);
    let mut relaxation = Relaxation::new(paths, &mut context.new_rng(0));
    // Ordered by bound, and then newest first.
    let (mut open, mut child_count) = (BinaryHeap::from([(total_magnitude, 0_u64, Decisions::new())]), 0);
    while let Some((parent_bound, _, mut decisions)) = open.pop().filter(|(bound, ..)| *bound >= get_min_weight()) {
        context.add_statistic("nodes", 1);
        if context.task == Task::Solve {
            return_if_decided!(context.report_bound(parent_bound));
        }
        relaxation.apply_decisions(&decisions.concat());
        let values = run_cutting_planes(&mut relaxation, get_min_weight(), context)?;
        let (path, path_columns) = follow_values(&relaxation, &values, graph.is_directed());
        let is_path = path_columns.len() > path.len() && is_consistent(&relaxation, &path_columns, &path);
        if is_path && path.len() > 1 {
            return_if_decided!(report_path(paths, &path, context));
        } else if context.task == Task::Solve && !path.is_empty() {
            return_if_decided!(report_path(paths, &insert_detours(graph, path, &context.limits)?, context));
        }
        let (bound, implied_decisions) = relaxation.compute_bound(get_min_weight());
        if bound < get_min_weight() {
            continue;
        }
        let mut add_child = |decisions: &Decisions, decision: Decision| {
            child_count += 1;
            open.push((bound.min(parent_bound), child_count, [&decisions[..], &[Rc::from([decision])]].concat()));
        };
        let is_free = |column: &usize| relaxation.columns[*column].fixed_value.is_none();
        let get_fractionality = |column: usize| values[column].min(1.0 - values[column]);
        let most_fractional =
            (0..values.len()).filter(is_free).max_by(|&a, &b| get_fractionality(a).total_cmp(&get_fractionality(b)));
        // A reported path must be in no child of a count. A search for one path may find it again.
        let is_integral = most_fractional.is_none_or(|column| get_fractionality(column) < INTEGRALITY_TOLERANCE);
        if is_path && (is_integral || context.task != Task::Solve) {
            for column in path_columns.into_iter().filter(is_free) {
                add_child(&decisions, (column, false));
                decisions.push(Rc::from([(column, true)]));
            }
        } else if let Some(column) = most_fractional {
            decisions.push(implied_decisions.into_iter().filter(|&(other, _)| other != column).collect());
            [false, true].into_iter().for_each(|value| add_child(&decisions, (column, value)));
        }
    }
    Ok(context.status().or_exhausted())
}

/// Solves the LP and adds violated cuts until there are none. Returns the values of the columns.
fn run_cutting_planes(relaxation: &mut Relaxation, min_weight: Value, context: &PathContext) -> Result<Vec<f64>, Stop> {
    for _ in 0..MAX_ROUNDS {
        if !relaxation.solve(min_weight, &context.limits)? {
            break;
        }
        let cuts = find_violated_cuts(relaxation, &relaxation.get_values(), &context.limits)?;
        if cuts.is_empty() {
            break;
        }
        cuts.iter().for_each(|(set, visited)| relaxation.add_cut(set, *visited));
    }
    Ok(relaxation.get_values())
}

/// Walks from the root along the edge of greatest value to an unvisited vertex, or back to the root if that value is
/// greater still. Returns the vertices and the columns of the walk.
fn follow_values(relaxation: &Relaxation, values: &[f64], is_directed: bool) -> (Vec<usize>, Vec<usize>) {
    let root = relaxation.root;
    let mut exits = vec![Vec::new(); root + 1];
    for (index, column) in relaxation.columns.iter().enumerate() {
        exits[column.tail].push((index, column.head));
        exits[column.head].extend((!is_directed).then_some((index, column.tail)));
    }
    let (mut path, mut columns, mut is_visited) = (Vec::new(), Vec::new(), vec![false; root + 1]);
    loop {
        let is_open = |&&(column, next): &&(usize, usize)| !is_visited[next] && columns.last() != Some(&column);
        let open_exits = exits[path.last().copied().unwrap_or(root)].iter().filter(is_open);
        let Some(&(column, next)) = open_exits.max_by(|a, b| values[a.0].total_cmp(&values[b.0])) else {
            return (path, columns);
        };
        columns.push(column);
        if next == root {
            return (path, columns);
        }
        is_visited[next] = true;
        path.push(next);
    }
}

/// Whether the cycle of `columns`, through the root and the vertices of `path`, satisfies the decisions.
fn is_consistent(relaxation: &Relaxation, columns: &[usize], path: &[usize]) -> bool {
    let (mut is_used, mut is_visited) = (vec![false; relaxation.columns.len()], vec![false; relaxation.root]);
    columns.iter().for_each(|&column| is_used[column] = true);
    path.iter().for_each(|&vertex| is_visited[vertex] = true);
    relaxation.columns.iter().zip(is_used).all(|(column, is_used)| {
        let value = if column.tail == column.head { !is_visited[column.tail] } else { is_used };
        column.fixed_value.is_none_or(|fixed_value| fixed_value == value)
    })
}

/// Reports `path`, and in an undirected graph its reverse, if the endpoints are allowed.
fn report_path(paths: &Paths, path: &[usize], context: &PathContext) -> SearchResult {
    let reverse = (!paths.graph.is_directed()).then(|| path.iter().rev().copied().collect_vec());
    for path in [path.to_vec()].into_iter().chain(reverse) {
        if paths.can_start(path[0]) && paths.can_end(path[path.len() - 1]) {
            return_if_decided!(context.report_if_improving(&path));
        }
    }
    Ok(SearchStatus::Incomplete)
}
