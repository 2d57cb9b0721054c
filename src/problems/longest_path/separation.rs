//! Finds violated subtour elimination constraints: minimum cuts between a vertex and the root.
//!
//! By the degree rows, the constraint of a set and its member k says that the edges leaving the set sum to at least
//! twice the fraction in which the path visits k.

use itertools::Itertools;
use reductio_encodings::graph::Bfs;

use super::relaxation::Relaxation;
use crate::{Graph, Limits, Stop};

/// A smaller value is zero.
pub(super) const EPSILON: f64 = 1e-6;
/// A cut that is violated by less does not raise the bound enough for its row.
const MIN_VIOLATION: f64 = 0.02;

/// Returns sets with one member each, whose constraints `values` violate.
pub(super) fn find_violated_cuts(
    relaxation: &Relaxation,
    values: &[f64],
    limits: &Limits,
) -> Result<Vec<(Vec<usize>, usize)>, Stop> {
    let root = relaxation.root;
    let used = relaxation.columns.iter().zip(values).filter(|(_, value)| **value > EPSILON);
    let edges = used.clone().map(|(column, _)| (column.tail as u32, column.head as u32));
    let support = Graph::new(root + 1, &edges.collect_vec(), false);
    let get_arc = |tail, head| support.find_arc(tail, head).expect("the support graph has this edge");
    let (mut demands, mut capacities) = (vec![2.0; root], vec![0.0; support.arc_count()]);
    for (column, value) in used {
        if column.tail == column.head {
            demands[column.tail] -= 2.0 * value;
        } else {
            capacities[get_arc(column.tail, column.head)] += value;
            capacities[get_arc(column.head, column.tail)] += value;
        }
    }

    let (mut cuts, mut is_covered, mut bfs) = (Vec::new(), vec![false; root], Bfs::new(root + 1));
    for source in (0..root).sorted_by(|&a, &b| demands[b].total_cmp(&demands[a])) {
        limits.check()?;
        let (mut residuals, mut missing_flow) = (capacities.clone(), demands[source]);
        // Edmonds and Karp's algorithm, until the flow meets the demand.
        while missing_flow > MIN_VIOLATION && !is_covered[source] {
            bfs.restart(source);
            while !bfs.is_reached(root)
                && let Some(vertex) = bfs.pop()
            {
                bfs.extend(
                    support.arcs_from(vertex).filter(|&arc| residuals[arc] > EPSILON).map(|arc| support.head(arc)),
                );
            }
            let Some(path) = bfs.build_path(root) else {
                bfs.reached().iter().for_each(|&vertex| is_covered[vertex] = true);
                cuts.push((bfs.reached().to_vec(), source));
                break;
            };
            let steps = path.iter().copied().tuple_windows();
            let flow = steps.clone().map(|(tail, head)| residuals[get_arc(tail, head)]).fold(missing_flow, f64::min);
            for (tail, head) in steps {
                residuals[get_arc(tail, head)] -= flow;
                residuals[get_arc(head, tail)] += flow;
            }
            missing_flow -= flow;
        }
    }
    Ok(cuts)
}
