//! Partitions a search tree by prefixes of its choices.

use super::Backtrack;
use crate::Stop;
use crate::portfolio::SearchContext;

/// The depth below which a tree is not partitioned, however narrow it is.
const MAX_DEPTH: usize = 128;
/// A level is not expanded beyond this multiple of the target partition count.
const MAX_EXPANSION_FACTOR: usize = 64;

/// A partition of the tree.
#[derive(Clone)]
pub(super) struct Prefix {
    /// The path from the root to a node.
    pub choices: Vec<usize>,
    /// Whether the partition is the node's subtree, or only the node.
    pub includes_subtree: bool,
}

/// Disjoint prefixes that cover the tree, in depth-first order. They do not depend on any objective bound.
pub(super) fn partition_tree<B: Backtrack>(
    root: &B,
    context: &SearchContext<B::Solution>,
) -> Result<Vec<Prefix>, Stop> {
    let target_count = context.target_partition_count();
    let mut prefixes = vec![Prefix { choices: Vec::new(), includes_subtree: true }];
    if target_count == 1 {
        return Ok(prefixes);
    }
    let (mut state, mut poller) = (root.clone(), context.limits.new_poller());
    let mut internal_node_count = 0;
    for _ in 0..MAX_DEPTH {
        if prefixes.len() >= target_count || !prefixes.iter().any(|prefix| prefix.includes_subtree) {
            break;
        }
        let mut next_level = Vec::new();
        for prefix in prefixes {
            if !prefix.includes_subtree || next_level.len() > target_count * MAX_EXPANSION_FACTOR {
                next_level.push(prefix);
                continue;
            }
            prefix.choices.iter().for_each(|&choice| state.apply(choice));
            if state.is_solution() {
                next_level.push(Prefix { includes_subtree: false, ..prefix.clone() });
            } else {
                internal_node_count += 1;
            }
            for choice in (0..state.choice_count()).filter(|&choice| state.is_consistent(choice)) {
                poller.advance(state.node_cost())?;
                next_level.push(Prefix { choices: [&prefix.choices[..], &[choice]].concat(), includes_subtree: true });
            }
            prefix.choices.iter().rev().for_each(|&choice| state.undo(choice));
        }
        prefixes = next_level;
    }
    context.add_statistic("nodes", internal_node_count);
    Ok(prefixes)
}
