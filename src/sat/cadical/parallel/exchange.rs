//! The exchange of units and short learned clauses, between rounds of a limited number of conflicts.
//!
//! CaDiCaL can import during a search only on variables that it may not eliminate. Between two calls it imports any
//! clause, but keeps it forever. So only the shortest clauses are shared. A learned clause follows from the formula
//! without the assumptions, and therefore holds for all later calls.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use cadical_sys::{FixedAssignmentListener, Learner, WitnessIterator};
use rustc_hash::FxHashSet;

use crate::Stop;
use crate::formula::Lit;
use crate::limits::lock;
use crate::sat::cadical::Cadical;
use crate::sat::{SatResult, Solver};

/// Round n has √n times this many conflicts. Each round restarts CaDiCaL's schedule of modes and phases.
const ROUND_CONFLICTS: u32 = 4000;
/// The length of the longest shared clause, as in ManySAT.
const MAX_SHARED_LITERALS: usize = 8;
/// After a round, an instance imports all units, and the shortest clauses up to this many literals in all.
const MAX_IMPORTED_LITERALS: usize = 5000;

type Clause = Vec<i32>;

/// One inbox for each instance.
#[derive(Default)]
pub(super) struct Exchange(Mutex<Vec<Vec<Clause>>>);

impl Exchange {
    fn create_inbox(&self) -> usize {
        let mut inboxes = lock(&self.0);
        inboxes.push(Vec::new());
        inboxes.len() - 1
    }

    /// Sends `clauses` to the other instances, and empties the inbox `own_index`.
    fn swap_clauses(&self, own_index: usize, clauses: &[Clause]) -> Vec<Clause> {
        let mut inboxes = lock(&self.0);
        let received = std::mem::take(&mut inboxes[own_index]);
        for (_, inbox) in inboxes.iter_mut().enumerate().filter(|&(index, _)| index != own_index) {
            inbox.extend_from_slice(clauses);
        }
        received
    }
}

/// Removes the longest of `clauses` that exceed [`MAX_IMPORTED_LITERALS`].
fn keep_shortest(clauses: &mut Vec<Clause>) {
    clauses.sort_unstable_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    clauses.dedup();
    let mut literal_count = 0;
    clauses.retain(|clause| {
        literal_count += if clause.len() > 1 { clause.len() } else { 0 };
        literal_count <= MAX_IMPORTED_LITERALS
    });
}

/// Collects the clauses that an instance derives.
#[derive(Default)]
struct Outbox {
    clauses: Vec<Clause>,
    partial_clause: Clause,
}

impl Learner for Outbox {
    fn learning(&mut self, len: i32) -> bool {
        // The bound on the count is reached only by a long run of calls without an exchange.
        (2..=MAX_SHARED_LITERALS).contains(&(len as usize)) && self.clauses.len() < 100 * MAX_IMPORTED_LITERALS
    }

    fn learn(&mut self, number: i32) {
        if number != 0 {
            return self.partial_clause.push(number);
        }
        self.partial_clause.sort_unstable();
        self.clauses.push(std::mem::take(&mut self.partial_clause));
    }
}

impl FixedAssignmentListener for Outbox {
    fn notify_fixed_assignment(&mut self, number: i32) {
        self.clauses.push(vec![number]);
    }
}

/// The variables that an instance has eliminated or substituted. A clause on one would make CaDiCaL revert that.
#[derive(Default)]
struct EliminatedVariables(FxHashSet<i32>);

impl WitnessIterator for EliminatedVariables {
    fn witness(&mut self, _: &[i32], witness: &[i32], _: i64) -> bool {
        self.0.extend(witness.iter().map(|number| number.abs()));
        true
    }
}

/// An instance that is connected to an [`Exchange`].
pub(super) struct SharingSolver {
    pub solver: Cadical,
    exchange: Arc<Exchange>,
    inbox_index: usize,
    outbox: Rc<RefCell<Outbox>>,
}

impl SharingSolver {
    pub(super) fn new(mut solver: Cadical, exchange: Arc<Exchange>) -> Self {
        let outbox = Rc::new(RefCell::new(Outbox::default()));
        solver.raw.connect_learner(outbox.clone());
        solver.raw.connect_fixed_listener(outbox.clone());
        Self { solver, inbox_index: exchange.create_inbox(), exchange, outbox }
    }

    /// Solves with an exchange before each round. The result is `Unknown` only after `max_conflicts`.
    pub(super) fn solve_in_rounds(
        &mut self,
        assumptions: &[Lit],
        max_conflicts: Option<u32>,
    ) -> Result<SatResult, Stop> {
        let first_round_conflicts = f64::from(self.solver.context.threshold(ROUND_CONFLICTS).max(1));
        let mut remaining_conflicts = max_conflicts.map_or(u64::MAX, u64::from);
        let mut round = 0.0f64;
        while remaining_conflicts > 0 {
            self.solver.context.limits.check()?;
            self.exchange_clauses();
            round += 1.0;
            let conflicts = remaining_conflicts.min((first_round_conflicts * round.sqrt()) as u64);
            remaining_conflicts -= conflicts;
            self.solver.limit_conflicts(conflicts as u32);
            match self.solver.solve(assumptions)? {
                SatResult::Unknown => {}
                result => return Ok(result),
            }
        }
        Ok(SatResult::Unknown)
    }

    fn exchange_clauses(&mut self) {
        let mut sent = std::mem::take(&mut self.outbox.borrow_mut().clauses);
        keep_shortest(&mut sent);
        let mut received = self.exchange.swap_clauses(self.inbox_index, &sent);
        if received.is_empty() {
            return;
        }
        let (raw, mut eliminated) = (&mut self.solver.raw, EliminatedVariables::default());
        raw.traverse_witnesses_forward(&mut eliminated);
        received.retain_mut(|clause| {
            clause.retain(|&number| raw.fixed(number) >= 0);
            let is_active = |&number: &i32| raw.fixed(number) == 0 && !eliminated.0.contains(&number.abs());
            clause.iter().all(is_active)
        });
        keep_shortest(&mut received);
        received.iter().flat_map(|clause| clause.iter().chain([&0])).for_each(|&number| raw.add(number));
    }
}
