//! The driver of every textbook backtracker.
//!
//! A problem implements [`Backtrack`] for its partial solution. The driver adds limits, node counts, branch and bound,
//! traces, threads and shards.

mod prefixes;

use prefixes::Prefix;

use crate::formula::Atom;
use crate::job::{EngineId, TraceEvent};
use crate::limits::LimitPoller;
use crate::portfolio::{
    CutoffCache, SearchContext, SearchResult, SearchStatus, WorkQueue, return_if_decided, return_unless_exhausted,
};
use crate::{Stop, Task, Value};

/// The number of solutions that a thread counts locally before it takes the incumbent's lock.
const COUNT_BATCH_SIZE: u64 = 1 << 12;

/// A partial solution that is extended by one choice at a time.
///
/// The choices at a node are numbered from 0. Exactly one sequence of choices must lead to each solution.
pub(crate) trait Backtrack: Clone + Sync {
    /// The type of a complete solution.
    type Solution: Clone + Send + Sync + 'static;

    /// The number of choices at this node, consistent or not.
    fn choice_count(&self) -> usize;

    /// Whether `choice` is consistent with the previous choices.
    fn is_consistent(&self, _choice: usize) -> bool {
        true
    }

    /// Applies `choice`. A trace of the unpruned tree also applies inconsistent choices.
    fn apply(&mut self, choice: usize);

    /// Undoes `choice`, the last choice applied.
    fn undo(&mut self, choice: usize);

    /// Whether the choices so far, all consistent, form a solution.
    fn is_solution(&self) -> bool;

    /// That solution.
    fn to_solution(&self) -> Self::Solution;

    /// An optimistic bound on the objective of every solution at or below this node. `None` prunes nothing.
    fn objective_bound(&self) -> Option<Value> {
        None
    }

    /// The cost of one node in poller steps, so that a search with slow nodes still stops on time.
    fn node_cost(&self) -> u64 {
        1
    }

    /// The atom that `choice` would make true.
    fn get_atom(&self, choice: usize) -> Atom;

    /// Describes why `choice` is inconsistent.
    fn explain_conflict(&self, _choice: usize) -> String {
        "it violates a constraint".to_owned()
    }
}

/// Searches the tree below `root` as the engine `backtrack`.
pub(crate) fn search_as_engine<B: Backtrack>(root: B, context: &SearchContext<B::Solution>) -> SearchResult {
    context.run_as_engine(EngineId::BACKTRACK, |context| search_tree(root, context))
}

/// Searches the tree below `root` as part of the calling engine.
pub(crate) fn search_tree<B: Backtrack>(root: B, context: &SearchContext<B::Solution>) -> SearchResult {
    let prefixes = prefixes::partition_tree(&root, context)?;
    context.run_partitioned(prefixes.len(), |context, queue| {
        let mut search = DepthFirstSearch {
            state: root.clone(),
            context,
            cutoff: context.new_cutoff_cache(),
            poller: context.limits.new_poller(),
            node_count: 0,
            unreported_count: 0,
        };
        let result = search.search_partitions(&prefixes, queue);
        context.add_statistic("nodes", search.node_count);
        return_if_decided!(search.flush_count());
        result
    })
}

struct DepthFirstSearch<'c, 'a, B: Backtrack> {
    state: B,
    context: &'c SearchContext<'a, B::Solution>,
    cutoff: CutoffCache<'c, 'a, B::Solution>,
    poller: LimitPoller,
    node_count: u64,
    unreported_count: u64,
}

impl<B: Backtrack> DepthFirstSearch<'_, '_, B> {
    fn search_partitions(&mut self, prefixes: &[Prefix], queue: &mut WorkQueue) -> SearchResult {
        while let Some(index) = queue.take()? {
            let prefix = &prefixes[index];
            prefix.choices.iter().for_each(|&choice| self.state.apply(choice));
            match (prefix.includes_subtree, self.context.trace()) {
                (false, _) => return_if_decided!(self.visit_node::<false>(true).map(|_| self.context.status())),
                (true, None) => return_unless_exhausted!(self.search_subtree::<false>()),
                (true, Some(_)) => return_unless_exhausted!(self.search_subtree::<true>()),
            }
            prefix.choices.iter().rev().for_each(|&choice| self.state.undo(choice));
        }
        Ok(SearchStatus::Exhausted)
    }

    /// Searches the subtree of the current node. Tracing is compiled out unless `TRACED`.
    fn search_subtree<const TRACED: bool>(&mut self) -> SearchResult {
        let is_unpruned = TRACED && self.context.trace().is_some_and(|trace| trace.unpruned);
        // For each ancestor: the choice applied there, and its number of choices.
        let mut stack: Vec<(usize, usize)> = Vec::new();
        // The depth of the first inconsistent choice on the stack, in an unpruned tree.
        let mut conflict_depth: Option<usize> = None;
        let Some(mut choice_count) = self.visit_node::<TRACED>(true)? else { return Ok(SearchStatus::Solved) };
        let mut choice = 0;
        loop {
            if choice == choice_count {
                let Some(parent) = stack.pop() else { return Ok(SearchStatus::Exhausted) };
                self.state.undo(parent.0);
                (choice, choice_count) = (parent.0 + 1, parent.1);
                if TRACED {
                    conflict_depth = conflict_depth.filter(|&depth| depth < stack.len());
                    self.record_event(TraceEvent::Backtrack(stack.len()))?;
                }
                continue;
            }
            let is_consistent = (TRACED && conflict_depth.is_some()) || self.state.is_consistent(choice);
            if !is_consistent && !is_unpruned {
                if TRACED {
                    self.record_event(TraceEvent::Reject(
                        self.state.get_atom(choice),
                        self.state.explain_conflict(choice),
                    ))?;
                }
                choice += 1;
                continue;
            }
            if TRACED {
                self.record_event(TraceEvent::Choose(self.state.get_atom(choice)))?;
                if !is_consistent {
                    conflict_depth = Some(stack.len());
                    self.record_event(TraceEvent::DeadEnd(self.state.explain_conflict(choice)))?;
                }
            }
            self.state.apply(choice);
            stack.push((choice, choice_count));
            let Some(child_count) = self.visit_node::<TRACED>(!TRACED || conflict_depth.is_none())? else {
                return Ok(SearchStatus::Solved);
            };
            (choice, choice_count) = (0, child_count);
        }
    }

    /// Visits the current node. Returns the number of choices to try there, or `None` if the task is solved.
    #[inline]
    fn visit_node<const TRACED: bool>(&mut self, is_consistent: bool) -> Result<Option<usize>, Stop> {
        self.node_count += 1;
        let choice_count = self.state.choice_count();
        self.poller.advance(self.state.node_cost() + choice_count as u64 / 16)?;
        if !is_consistent {
            return Ok(Some(choice_count));
        }
        if self.state.objective_bound().is_some_and(|bound| !self.cutoff.is_improving(bound)) {
            if TRACED {
                self.record_event(TraceEvent::DeadEnd("the objective bound prunes this subtree".to_owned()))?;
            }
            let is_unpruned = TRACED && self.context.trace().is_some_and(|trace| trace.unpruned);
            return Ok(Some(if is_unpruned { choice_count } else { 0 }));
        }
        let is_solved = self.state.is_solution() && self.report_solution::<TRACED>()?.is_decided();
        Ok((!is_solved).then_some(choice_count))
    }

    fn report_solution<const TRACED: bool>(&mut self) -> SearchResult {
        let is_plain_count = self.context.task == (Task::Count { limit: None }) && self.context.weights().is_none();
        if !TRACED && is_plain_count && self.context.objective_spec().is_none() {
            self.unreported_count += 1;
            return if self.unreported_count < COUNT_BATCH_SIZE {
                Ok(SearchStatus::Incomplete)
            } else {
                self.flush_count()
            };
        }
        let solution = self.state.to_solution();
        match self.context.evaluate_objective(&solution) {
            Some(objective) if !self.cutoff.is_improving(objective) => Ok(SearchStatus::Incomplete),
            _ => self.context.report_solution(&solution),
        }
    }

    fn flush_count(&mut self) -> SearchResult {
        match std::mem::take(&mut self.unreported_count) {
            0 => Ok(SearchStatus::Incomplete),
            count => self.context.report_count(count),
        }
    }

    fn record_event(&self, event: TraceEvent) -> Result<(), Stop> {
        self.context.trace().map_or(Ok(()), |trace| trace.record(event))
    }
}
