//! The predicates `reductio_*`, to which our MiniZinc library compiles the global constraints.

use super::Argument;
use super::translator::{Translation, Translator, zip_arrays};
use crate::model::{
    Activity, Automaton, BoolExpr, IntExpr, all_different, all_different_except, circuit, cumulative, disjunctive,
    disjunctive_strict, global_cardinality, inverse, lex_less, lex_less_equal, regular, subcircuit, table,
};

impl Translator<'_> {
    /// Translates `reductio_NAME`. An argument `first` is the first index of an array in the MiniZinc model.
    pub(super) fn translate_global(&self, name: &str, arguments: &[Argument]) -> Translation {
        let ints = |argument| self.to_ints(argument);
        let constants = |argument| self.to_array(argument, Self::to_constant);
        let constraint = match (name, arguments) {
            ("all_different", [items]) => all_different(ints(items)?),
            ("all_different_except", [items, values]) => {
                all_different_except(ints(items)?, self.to_constant_set(values)?)
            }
            ("table_int" | "table_bool", [items, rows]) => {
                let items = ints(items)?;
                let arity = items.len().max(1);
                table(items, constants(rows)?.chunks(arity))
            }
            ("regular", [items, symbol_count, transitions, start, accepting]) => {
                regular(ints(items)?, &self.to_automaton(symbol_count, transitions, start, accepting)?)
            }
            // The standard library's definition excludes the loop on a single node.
            ("circuit", [Argument::Array(successors), _]) if successors.len() == 1 => false.into(),
            ("circuit", [successors, first]) => circuit(self.to_offsets(successors, first)?),
            ("subcircuit", [successors, first]) => subcircuit(self.to_offsets(successors, first)?),
            ("inverse", [forward, forward_first, backward, backward_first]) => {
                let forward = self.to_offsets(forward, backward_first)?;
                let backward = self.to_offsets(backward, forward_first)?;
                if forward.len() == backward.len() { inverse(forward, backward) } else { BoolExpr::from(false) }
            }
            ("global_cardinality", [items, values, counts]) => {
                global_cardinality(ints(items)?, zip_arrays(constants(values)?, ints(counts)?)?)
            }
            ("lex_less_int" | "lex_less_bool", [left, right]) => lex_less(ints(left)?, ints(right)?),
            ("lex_lesseq_int" | "lex_lesseq_bool", [left, right]) => lex_less_equal(ints(left)?, ints(right)?),
            ("disjunctive", [starts, durations]) => disjunctive(self.to_activities(starts, durations)?),
            ("disjunctive_strict", [starts, durations]) => disjunctive_strict(self.to_activities(starts, durations)?),
            ("cumulative", [starts, durations, demands, capacity]) => {
                let activities = zip_arrays(self.to_activities(starts, durations)?, ints(demands)?)?;
                cumulative(activities.map(|(activity, demand)| activity.with_demand(demand)), self.to_int(capacity)?)
            }
            _ => return Ok(None),
        };
        Ok(Some(constraint))
    }

    fn to_offsets(&self, indices: &Argument, first: &Argument) -> Result<Vec<IntExpr>, String> {
        let first = self.to_constant(first)?;
        Ok(self.to_ints(indices)?.into_iter().map(|index| index - first).collect())
    }

    fn to_activities(&self, starts: &Argument, durations: &Argument) -> Result<Vec<Activity>, String> {
        let pairs = zip_arrays(self.to_ints(starts)?, self.to_ints(durations)?)?;
        Ok(pairs.map(|(start, duration)| Activity::new(start, duration)).collect())
    }

    /// States and symbols are numbered from 1, and `transitions` has one row for each state. State 0 rejects.
    fn to_automaton(
        &self,
        symbol_count: &Argument,
        transitions: &Argument,
        start: &Argument,
        accepting: &Argument,
    ) -> Result<Automaton, String> {
        let to_index = |translator: &Self, argument: &Argument| {
            usize::try_from(translator.to_constant(argument)?)
                .map_err(|_| self.format_type_error("0 or more", argument))
        };
        let (targets, accepting) = (self.to_array(transitions, to_index)?, self.to_constant_set(accepting)?);
        let rows = || Ok::<_, String>((1usize..).zip(targets.chunks(to_index(self, symbol_count)?.max(1))));
        let transitions =
            rows()?.flat_map(|(state, row)| (1..).zip(row).map(move |(symbol, &next)| (state, symbol, next)));
        Ok(Automaton {
            start: to_index(self, start)?,
            transitions: transitions.filter(|&(.., next)| next != 0).collect(),
            accepting: rows()?.map(|(state, _)| state).filter(|&state| accepting.contains(state as i128)).collect(),
        })
    }
}
