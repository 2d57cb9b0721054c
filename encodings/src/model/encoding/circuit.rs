//! Subtour elimination for `circuit` and `subcircuit`: without the arc into its first node, the graph is acyclic.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::gates::{FALSE, ModelEncoder, TRUE};
use super::plan::count_bits;
use crate::formula::Lit;
use crate::model::flat::View;
use crate::{Stop, Value};

/// Vertex elimination stops at nodes with more pairs of an incoming and an outgoing arc: about 100 nodes, if complete.
const MAX_ELIMINATED_PAIRS: usize = 10_000;

impl ModelEncoder<'_, '_> {
    /// Eliminates vertices by minimum degree (Rankooh and Rintanen, AAAI 2022). The nodes that remain, in a large dense
    /// graph, get binary positions that increase along each arc.
    pub(super) fn encode_single_cycle(&mut self, successors: &[View]) -> Result<(), Stop> {
        let node_count = successors.len();
        // `outgoing[u][v]` is true if a path from u reaches v through eliminated nodes only.
        let mut outgoing = vec![BTreeMap::<usize, Lit>::new(); node_count];
        let mut incoming = vec![BTreeSet::new(); node_count];
        let mut are_first = vec![TRUE];
        for (node, &successor) in successors.iter().enumerate() {
            let is_loop = self.get_equal(successor, node as Value)?;
            are_first.push(self.get_and(are_first[node], is_loop)?);
        }
        for (tail, &successor) in successors.iter().enumerate() {
            for head in
                self.flat.list_values(successor).into_iter().map(|value| value as usize).filter(|&head| head != tail)
            {
                if are_first[head] != TRUE {
                    let is_selected = self.get_equal(successor, head as Value)?;
                    let path = self.encoder.new_literal()?;
                    self.add_clause([!is_selected, are_first[head], path])?;
                    outgoing[tail].insert(head, path);
                    incoming[head].insert(tail);
                }
            }
        }
        let count_pairs = |node: usize, outgoing: &[BTreeMap<_, _>], incoming: &[BTreeSet<_>]| {
            outgoing[node].len() * incoming[node].len()
        };
        let mut pair_counts = (0..node_count).map(|node| count_pairs(node, &outgoing, &incoming)).collect_vec();
        let mut queue: BTreeSet<(usize, usize)> = pair_counts.iter().copied().zip(0..).collect();
        while let Some(&(..=MAX_ELIMINATED_PAIRS, node)) = queue.first() {
            queue.pop_first();
            let (tails, heads) = (std::mem::take(&mut incoming[node]), std::mem::take(&mut outgoing[node]));
            for &tail in &tails {
                let first_part = outgoing[tail].remove(&node).expect("the adjacency lists agree");
                for (&head, &second_part) in &heads {
                    if head != tail && incoming[head].insert(tail) {
                        outgoing[tail].insert(head, self.encoder.new_literal()?);
                    }
                    self.add_clause([!first_part, !second_part, outgoing[tail].get(&head).copied().unwrap_or(FALSE)])?;
                }
            }
            heads.keys().for_each(|&head| _ = incoming[head].remove(&node));
            for &neighbor in tails.iter().chain(heads.keys()) {
                queue.remove(&(pair_counts[neighbor], neighbor));
                pair_counts[neighbor] = count_pairs(neighbor, &outgoing, &incoming);
                queue.insert((pair_counts[neighbor], neighbor));
            }
        }
        let mut positions = vec![Vec::new(); node_count];
        for &(_, node) in &queue {
            positions[node] = self.encoder.new_literals(count_bits(queue.len() as Value) as usize)?;
        }
        for (tail, heads) in outgoing.iter().enumerate() {
            for (&head, &path) in heads {
                self.encode_bits_less(path, &positions[tail], &positions[head])?;
            }
        }
        Ok(())
    }
}
