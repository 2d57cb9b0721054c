//! The options of the built-in SAT engines.

use super::Engine;
use crate::formula::Lit;
use crate::input::options::{Choice, OptionSpec, Options};

/// The heuristics of `dpll`, `cdcl` and `walksat`. A switch that is `None` is on, and any other such option is
/// selected by the formula's features.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct EngineOptions {
    /// The branching heuristic of `dpll` and `cdcl`.
    pub branching: Option<Branching>,
    /// The literals that `dpll` and `cdcl` decide, in this order, before they use the branching heuristic.
    pub decisions: Vec<Lit>,
    /// Whether `cdcl` learns clauses and backjumps, instead of backtracking chronologically.
    pub learning: Option<bool>,
    /// Whether `cdcl` restarts.
    pub restarts: Option<bool>,
    /// Whether a decision of `cdcl` repeats an earlier value of its variable.
    pub phase_saving: Option<bool>,
    /// Whether `cdcl` eliminates variables and shortens learned clauses.
    pub inprocessing: Option<bool>,
    /// The flip heuristic of `walksat`.
    pub walk_rule: Option<WalkRule>,
    /// The probability of a random flip under [`WalkRule::Classic`], from 0 to 1.
    pub noise: Option<f64>,
    /// The flip limit of `walksat`, for each thread.
    pub flips: Option<u64>,
}

/// The heuristic by which `dpll` or `cdcl` selects a decision literal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Branching {
    /// The first unassigned literal of the first unsatisfied clause.
    First,
    /// Dynamic largest individual sum.
    Dlis,
    /// Maximum occurrences in clauses of minimum size.
    Moms,
    /// The two-sided Jeroslow-Wang heuristic.
    JeroslowWang,
    /// The first unassigned literal of the shortest clause without a negative literal.
    FailFirst,
    /// The variable that is most active in recent conflicts. Only `cdcl` has it.
    Vsids,
}

/// The heuristic by which `walksat` selects the literal to flip in a falsified clause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WalkRule {
    /// WalkSAT/SKC.
    Classic,
    /// probSAT.
    Probsat,
}

const BRANCHING_CHOICES: &[Choice<Branching>] = &[
    ("first", Branching::First, "The first unassigned literal of the first unsatisfied clause"),
    ("dlis", Branching::Dlis, "The literal that satisfies the most clauses"),
    ("moms", Branching::Moms, "The variable with the most occurrences in the shortest clauses"),
    ("jeroslow-wang", Branching::JeroslowWang, "The variable with the most occurrences, weighted by 2^-length"),
    ("fail-first", Branching::FailFirst, "The first unassigned literal of the shortest positive clause"),
    ("vsids", Branching::Vsids, "The variable that is most active in recent conflicts (cdcl only)"),
];

const SWITCH_CHOICES: &[Choice<bool>] = &[("on", true, ""), ("off", false, "")];

const WALK_RULE_CHOICES: &[Choice<WalkRule>] = &[
    ("classic", WalkRule::Classic, "The flip with the lowest break count, or a random one with the noise probability"),
    ("probsat", WalkRule::Probsat, "A random flip, with a probability that decreases with its break count"),
];

impl EngineOptions {
    /// The names of the options that are set, but cannot affect `engine`.
    pub fn list_ignored_options(&self, engine: &Engine) -> Vec<&'static str> {
        let is_cdcl = *engine == Engine::Cdcl;
        let has_decisions = is_cdcl || *engine == Engine::Dpll;
        let has_local_search = matches!(engine, Engine::Auto | Engine::Walksat);
        let is_dpll_heuristic = self.branching != Some(Branching::Vsids);
        let options = [
            ("branching", self.branching.is_some(), has_decisions || (*engine == Engine::Auto && is_dpll_heuristic)),
            ("decisions", !self.decisions.is_empty(), has_decisions),
            ("learning", self.learning.is_some(), is_cdcl),
            ("restarts", self.restarts.is_some(), is_cdcl),
            ("phase_saving", self.phase_saving.is_some(), is_cdcl),
            ("inprocessing", self.inprocessing.is_some(), is_cdcl),
            ("walk_rule", self.walk_rule.is_some(), has_local_search),
            ("noise", self.noise.is_some(), has_local_search),
            ("flips", self.flips.is_some(), has_local_search),
        ];
        options.into_iter().filter(|&(_, is_set, is_used)| is_set && !is_used).map(|option| option.0).collect()
    }
}

fn parse_literals(text: &str) -> Result<Vec<Lit>, String> {
    let parse_literal = |word: &str| match word.parse::<i32>() {
        Ok(number) if number != 0 && number != i32::MIN => Ok(Lit::from_dimacs(number)),
        _ => Err(format!("expected nonzero DIMACS literals, such as 3,-1,2, but found {word:?}")),
    };
    text.split([',', ' ']).filter(|word| !word.is_empty()).map(parse_literal).collect()
}

impl Options for EngineOptions {
    fn list_options(&mut self) -> Vec<OptionSpec<'_>> {
        let set_noise = |text: &str| {
            let noise = text.parse().ok().filter(|noise| (0.0..=1.0).contains(noise));
            self.noise = Some(noise.ok_or("expected a number from 0 to 1")?);
            Ok(())
        };
        let declare_switch = |name, help, field| OptionSpec::choice(name, "on|off", help, SWITCH_CHOICES, field);
        vec![
            OptionSpec::choice(
                "branching",
                "RULE",
                "The branching heuristic of dpll [default: fail-first if most clauses are binary, else jeroslow-wang] \
                 and of cdcl [default: vsids]",
                BRANCHING_CHOICES,
                &mut self.branching,
            ),
            OptionSpec::new(
                "decisions",
                "LITERALS",
                "The first decisions of dpll and cdcl, as DIMACS literals such as 3,-1,2",
                |text| parse_literals(text).map(|lits| self.decisions = lits),
            ),
            declare_switch("learning", "Clause learning and backjumping in cdcl [default: on]", &mut self.learning),
            declare_switch("restarts", "Restarts in cdcl [default: on]", &mut self.restarts),
            declare_switch("phase_saving", "Phase saving in cdcl [default: on]", &mut self.phase_saving),
            declare_switch(
                "inprocessing",
                "Variable elimination and vivification in cdcl [default: on, but off in a trace]",
                &mut self.inprocessing,
            ),
            OptionSpec::choice(
                "walk_rule",
                "RULE",
                "The flip heuristic of walksat [default: probsat if the clauses have one length, else classic]",
                WALK_RULE_CHOICES,
                &mut self.walk_rule,
            ),
            OptionSpec::new("noise", "P", "The probability of a random flip under the classic rule", set_noise),
            OptionSpec::optional("flips", "N", "The flip limit of walksat, for each thread", &mut self.flips),
        ]
    }
}
