//! The tree search: look-ahead, branching and chronological backtracking.

use super::probes::{Implication, Probes};
use super::residual::{Extent, Residual};
use super::weights::LiteralWeights;
use crate::Stop;
use crate::formula::{Cnf, Lit, Model, Var};
use crate::limits::LimitPoller;
use crate::sat::SatResult;
use crate::sat::propagation::{DratWriter, SearchCounters, Trail};

/// The result of the look-ahead at a node.
pub(super) enum Node {
    Refuted,
    /// Every clause is satisfied, or every candidate variable is assigned.
    Leaf,
    Branch(Lit),
}

/// The purpose of the search tree.
#[derive(Clone, Copy)]
pub(super) enum Mode<'a> {
    /// Find one model. Pure literals and autarkies may remove others.
    Solve,
    /// Partition all models, by branching on the variables in this mask.
    Split(&'a [bool]),
}

/// The search state, reusable for a sequence of cubes.
#[derive(Clone)]
pub(super) struct Search {
    trail: Trail,
    residual: Residual,
    weights: LiteralWeights,
    probes: Probes,
    /// Whether the more constraining value is tried first. In an encoding it selects an option, whereas its negation
    /// only excludes one. In a random formula the less constraining value is more likely to be satisfiable.
    prefers_constraining_value: bool,
    /// The extent of the residual formula at each decision.
    extents: Vec<Extent>,
    /// The trail length and the extent at the root, or `None` if propagation refutes the formula.
    root: Option<(usize, Extent)>,
    /// The bits of each candidate's rank, then its index.
    ranking: Vec<u64>,
}

impl Search {
    pub(super) fn new(cnf: &Cnf, poller: &mut LimitPoller) -> Result<Self, Stop> {
        let mut trail = Trail::new(cnf, poller)?;
        let residual = Residual::new(&trail, poller)?;
        Ok(Self {
            prefers_constraining_value: trail.clauses().is_mostly_binary(),
            root: trail.propagate(poller)?.then(|| (trail.lits().len(), residual.extent)),
            trail,
            residual,
            weights: LiteralWeights::new(cnf.variable_count()),
            probes: Probes::new(cnf.variable_count()),
            extents: Vec::new(),
            ranking: Vec::new(),
        })
    }

    /// Backtracks to the root and assumes `cube`.
    pub(super) fn assume_cube(&mut self, cube: &[Lit]) {
        if let Some((len, extent)) = self.root {
            self.trail.truncate(len);
            self.residual.extent = extent;
            self.extents.clear();
            cube.iter().for_each(|&lit| self.trail.assign(lit));
        }
    }

    /// Continues the search under the current cube. Returns `Unknown` when `counters` reaches `conflict_limit`; a later
    /// call resumes.
    pub(super) fn solve(
        &mut self,
        conflict_limit: u64,
        counters: &mut SearchCounters,
        mut proof: Option<&mut DratWriter>,
        poller: &mut LimitPoller,
    ) -> Result<SatResult<Model>, Stop> {
        while counters.conflicts < conflict_limit {
            match self.look_ahead(Mode::Solve, proof.as_deref_mut(), poller)? {
                Node::Leaf => return Ok(SatResult::Sat(self.trail.to_model())),
                Node::Branch(lit) => {
                    counters.decisions += 1;
                    self.decide(lit);
                }
                Node::Refuted => {
                    counters.conflicts += 1;
                    if let Some(proof) = &mut proof {
                        proof.add_conflict_lemma(&self.trail)?;
                    }
                    let (Some(decision), Some(extent)) = (self.trail.undo_level(), self.extents.pop()) else {
                        return Ok(SatResult::Unsat);
                    };
                    self.residual.extent = extent;
                    self.trail.assign(!decision);
                }
            }
        }
        Ok(SatResult::Unknown)
    }

    pub(super) fn decide(&mut self, lit: Lit) {
        self.extents.push(self.residual.extent);
        self.trail.decide(lit);
    }

    /// Assigns implied literals and autarkies until the node is refuted, is a leaf or requires a decision.
    pub(super) fn look_ahead(
        &mut self,
        mode: Mode,
        mut proof: Option<&mut DratWriter>,
        poller: &mut LimitPoller,
    ) -> Result<Node, Stop> {
        while self.trail.propagate(poller)? {
            self.residual.update(&self.trail);
            if self.residual.is_satisfied() {
                return Ok(Node::Leaf);
            }
            self.weights.update(&self.residual, poller)?;
            self.preselect_candidates(mode);
            if self.ranking.is_empty() && matches!(mode, Mode::Split(_)) {
                return Ok(Node::Leaf);
            }
            let candidates = self.ranking.iter().map(|&entry| Var::new(entry as u32 as usize));
            for implication in self.probes.probe_candidates(candidates, &self.residual, &self.weights, poller)? {
                if let Some(proof) = &mut proof {
                    write_lemmas(implication, &self.trail, proof)?;
                }
                if implication.outer_probe.is_none() {
                    self.trail.assign(implication.lit);
                }
            }
            if matches!(mode, Mode::Solve)
                && let Some(autarky) = self.probes.find_autarky(&self.residual)
            {
                autarky.for_each(|lit| self.trail.assign(lit));
            } else if self.trail.propagate(poller)?
                && let Some(lit) = self.probes.pick_branch_literal(|var| self.trail.is_unassigned(var))
            {
                return Ok(Node::Branch(lit.with_polarity(!self.prefers_constraining_value)));
            }
        }
        Ok(Node::Refuted)
    }

    /// Assigns the pure literals, and selects the highest-ranked other variables as candidates.
    fn preselect_candidates(&mut self, mode: Mode) {
        self.ranking.clear();
        for &var in self.residual.vars() {
            let pure = [var.lit(false), var.lit(true)].into_iter().find(|&lit| self.weights.is_pure(lit));
            match (mode, pure) {
                (Mode::Solve, Some(lit)) => self.trail.assign(lit),
                (Mode::Split(is_candidate), _) if !is_candidate[var.index()] => {}
                _ => self.ranking.push(u64::from(self.weights.compute_rank(var).to_bits()) << 32 | var.index() as u64),
            }
        }
        if self.ranking.len() > Probes::MAX_CANDIDATES {
            self.ranking.select_nth_unstable_by(Probes::MAX_CANDIDATES, |a, b| b.cmp(a));
            self.ranking.truncate(Probes::MAX_CANDIDATES);
        }
    }

    pub(super) fn variable_count(&self) -> usize {
        self.trail.variable_count()
    }

    /// The residual formula of the last look-ahead.
    pub(super) fn residual(&self) -> &Residual {
        &self.residual
    }
}

/// Writes the RUP lemmas that derive `implication`.
fn write_lemmas(implication: &Implication, trail: &Trail, proof: &mut DratWriter) -> Result<(), Stop> {
    let lemma = || implication.outer_probe.map(|probe| !probe).into_iter().chain([implication.lit]);
    if let Some(var) = implication.case_variable.filter(|&var| var != implication.lit.var()) {
        proof.add_lemma(trail, lemma().chain([var.lit(true)]))?;
    }
    proof.add_lemma(trail, lemma())
}
