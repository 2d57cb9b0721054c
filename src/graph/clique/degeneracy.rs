//! The degeneracy order (Matula and Beck, JACM 1983).

use crate::{Graph, Limits, Stop};

/// Returns the order in which vertices are removed by repeatedly removing one of minimum degree.
pub fn compute_degeneracy_order(graph: &Graph, limits: &Limits) -> Result<Vec<usize>, Stop> {
    const REMOVED: usize = usize::MAX;
    let mut degrees: Vec<usize> = (0..graph.len()).map(|vertex| graph.degree(vertex)).collect();
    let mut buckets = vec![Vec::new(); degrees.iter().max().map_or(0, |max_degree| max_degree + 1)];
    degrees.iter().zip(0_u32..).for_each(|(&degree, vertex)| buckets[degree].push(vertex));
    let (mut order, mut min_degree, mut poller) = (Vec::with_capacity(graph.len()), 0, limits.new_poller());
    while order.len() < graph.len() {
        poller.tick()?;
        match buckets[min_degree].pop().map(|vertex| vertex as usize) {
            None => min_degree += 1,
            Some(vertex) if degrees[vertex] == min_degree => {
                degrees[vertex] = REMOVED;
                order.push(vertex);
                for neighbor in graph.neighbors(vertex) {
                    if degrees[neighbor] != REMOVED {
                        degrees[neighbor] -= 1;
                        buckets[degrees[neighbor]].push(neighbor as u32);
                    }
                }
                min_degree = min_degree.saturating_sub(1);
            }
            Some(_) => {}
        }
    }
    Ok(order)
}
