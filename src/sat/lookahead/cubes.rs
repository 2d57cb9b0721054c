//! Cube generation for cube-and-conquer (Heule, Kullmann, Wieringa and Biere, HVC 2011).
//!
//! The cubes are the leaves of one decision tree, including refuted leaves, so every assignment satisfies exactly one.
//! The leaf with the largest estimated subtree is split next. No step depends on the clock, the thread count or the
//! processor.

use std::collections::BinaryHeap;

use super::search::{Mode, Node, Search};
use crate::Shard;
use crate::Stop;
use crate::formula::{Lit, Var};
use crate::limits::LimitPoller;
use crate::sat::propagation::new_variable_mask;

/// The total residual size for look-ahead, about 1 to 2 s. Beyond it, leaves are split in variable order.
const MAX_LOOKAHEAD_STEPS: usize = 50_000_000;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Leaf {
    /// The logarithm of the estimated subtree size, or `None` if the leaf is refuted.
    log_size: Option<i64>,
    /// Breaks ties in favor of the shallowest leaf.
    inverted_depth: usize,
    cube: Vec<Lit>,
    branch: Option<Var>,
}

/// The fixed-point scale of [`Leaf::log_size`]: this difference is a factor of two.
const LOG_SIZE_SCALE: i64 = 1024;

/// Every shard generates this many top-level cubes, and searches one subcube of each.
const COMMON_CUBE_COUNT: usize = 64;
/// A cube whose [`Leaf::log_size`] exceeds its sibling's by this much gets three quarters of their shards. On random
/// 3-SAT, half or twice the value balances about as well.
const SHARD_SPLIT_SCALE: f64 = 8.0 * LOG_SIZE_SCALE as f64;

/// Builds the decision tree.
#[derive(Clone)]
pub(super) struct Splitter<'a> {
    search: Search,
    split_variables: &'a [Var],
    is_candidate: Vec<bool>,
    /// The remainder of [`MAX_LOOKAHEAD_STEPS`].
    remaining_steps: usize,
}

impl<'a> Splitter<'a> {
    /// A splitter that branches only on `split_variables`.
    pub(super) fn new(search: Search, split_variables: &'a [Var]) -> Self {
        Self {
            is_candidate: new_variable_mask(split_variables.iter().copied(), search.variable_count()),
            search,
            split_variables,
            remaining_steps: MAX_LOOKAHEAD_STEPS,
        }
    }

    /// Partitions `cube` into `cube_count` cubes, or fewer if no split variable remains.
    pub(super) fn split(
        mut self,
        cube: &[Lit],
        cube_count: usize,
        poller: &mut LimitPoller,
    ) -> Result<Vec<Vec<Lit>>, Stop> {
        Ok(self.expand_leaves(cube, cube_count, poller)?.into_iter().map(|leaf| leaf.cube).collect())
    }

    /// The cubes of one shard.
    ///
    /// Building the whole tree would take each shard longer than its search. All shards therefore build only the top of
    /// the tree, and each then follows its own path down from every leaf.
    pub(super) fn split_for_shard(mut self, shard: Shard, poller: &mut LimitPoller) -> Result<Vec<Vec<Lit>>, Stop> {
        let common = self.expand_leaves(&[], COMMON_CUBE_COUNT, poller)?;
        self.remaining_steps /= common.len();
        let (partitions, mut cubes) = (shard.select_partitions(common.len() * shard.count), Vec::new());
        for (leaf, partition) in common.into_iter().zip(partitions) {
            // A look-ahead depends on earlier ones, so shards agree on a node only if they start from the same state.
            let mut copy = (self.remaining_steps > 0).then(|| self.clone());
            let shard = Shard { index: partition % shard.count, ..shard };
            cubes.extend(copy.as_mut().unwrap_or(&mut self).find_shard_cube(leaf, shard, poller)?);
        }
        Ok(cubes)
    }

    /// The leaves, largest first, which balances the load of threads.
    fn expand_leaves(&mut self, cube: &[Lit], cube_count: usize, poller: &mut LimitPoller) -> Result<Vec<Leaf>, Stop> {
        let mut leaves = BinaryHeap::from([self.new_leaf(cube.to_vec(), Some(0), poller)?]);
        let mut unsplittable = Vec::new();
        while leaves.len() + unsplittable.len() < cube_count
            && let Some(leaf) = leaves.pop()
        {
            match self.split_leaf(&leaf, poller)? {
                Some(children) => leaves.extend(children),
                None => unsplittable.push(leaf),
            }
        }
        Ok(leaves.into_sorted_vec().into_iter().rev().chain(unsplittable).collect())
    }

    /// The subcube of `leaf` that belongs to `shard`, if any. Each branch gets shards in proportion to its estimated
    /// size.
    fn find_shard_cube(
        &mut self,
        mut leaf: Leaf,
        mut shard: Shard,
        poller: &mut LimitPoller,
    ) -> Result<Option<Vec<Lit>>, Stop> {
        // A refuted leaf has no model, so it belongs to no shard.
        while leaf.log_size.is_some() {
            let children = if shard.count > 1 { self.split_leaf(&leaf, poller)? } else { None };
            let Some([left, right]) = children else { return Ok((shard.index == 0).then_some(leaf.cube)) };
            let left_count = match (left.log_size, right.log_size) {
                (Some(left), Some(right)) => {
                    let difference = (left - right) as f64;
                    let left_fraction = 0.5 + 0.5 * difference / (SHARD_SPLIT_SCALE + difference.abs());
                    ((left_fraction * shard.count as f64).round() as usize).clamp(1, shard.count - 1)
                }
                (Some(_), None) => shard.count,
                (None, _) => 0,
            };
            (leaf, shard) = match shard.index.checked_sub(left_count) {
                None => (left, Shard { count: left_count, ..shard }),
                Some(index) => (right, Shard { index, count: shard.count - left_count }),
            };
        }
        Ok(None)
    }

    /// The two children of `leaf`, or `None` if it assigns every split variable.
    fn split_leaf(&mut self, leaf: &Leaf, poller: &mut LimitPoller) -> Result<Option<[Leaf; 2]>, Stop> {
        poller.advance(1 + leaf.cube.len() as u64)?;
        let unused = || self.split_variables.iter().copied().find(|&var| leaf.cube.iter().all(|lit| lit.var() != var));
        let Some(var) = leaf.branch.or_else(unused) else { return Ok(None) };
        let mut new_child = |value| self.new_leaf([&leaf.cube[..], &[var.lit(value)]].concat(), leaf.log_size, poller);
        Ok(Some([new_child(true)?, new_child(false)?]))
    }

    fn new_leaf(&mut self, cube: Vec<Lit>, parent: Option<i64>, poller: &mut LimitPoller) -> Result<Leaf, Stop> {
        let mut leaf = Leaf {
            log_size: parent.map(|size| size - LOG_SIZE_SCALE),
            inverted_depth: !cube.len(),
            cube,
            branch: None,
        };
        if parent.is_some() && self.remaining_steps > 0 {
            self.search.assume_cube(&leaf.cube);
            let node = self.search.look_ahead(Mode::Split(&self.is_candidate), None, poller)?;
            let residual = self.search.residual();
            self.remaining_steps = self.remaining_steps.saturating_sub(residual.size());
            leaf.log_size = (!matches!(node, Node::Refuted))
                .then(|| (residual.estimate_log_model_count() * LOG_SIZE_SCALE as f64) as i64);
            if let Node::Branch(lit) = node {
                leaf.branch = Some(lit.var());
            }
        }
        Ok(leaf)
    }
}
