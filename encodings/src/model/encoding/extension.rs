//! The encodings over the literals `x = v`: all-different, table and regular.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use super::gates::{FALSE, ModelEncoder, TRUE};
use crate::formula::Lit;
use crate::model::flat::View;
use crate::model::{Automaton, Domain};
use crate::{Stop, Value};

impl ModelEncoder<'_, '_> {
    /// Unary items get an at-most-one constraint for each value, and binary ones a disequality for each pair.
    pub(super) fn encode_all_different(&mut self, items: &[View], exceptions: Option<&Domain>) -> Result<(), Stop> {
        let (binary, unary): (Vec<View>, Vec<View>) = items.iter().partition(|&&item| self.is_binary(item));
        let mut candidates = Vec::new();
        for &item in &unary {
            for value in self.flat.list_values(item) {
                if !exceptions.is_some_and(|set| set.contains(value)) {
                    candidates.push((value, item));
                }
            }
        }
        candidates.sort_by_key(|&(value, _)| value);
        let groups = candidates.chunk_by(|a, b| a.0 == b.0);
        // With no more values than items, every value is taken. That clause is redundant, but shortens proofs.
        let value_count = if exceptions.is_none() { groups.clone().count() } else { usize::MAX };
        if value_count < unary.len() {
            return self.add_clause([]);
        }
        for group in groups.filter(|group| group.len() > 1 || value_count == unary.len()) {
            let lits: Vec<Lit> = group.iter().map(|&(value, item)| self.get_equal(item, value)).try_collect()?;
            self.add_at_most_one(&lits)?;
            if value_count == unary.len() {
                self.add_clause(lits)?;
            }
        }
        for (index, &item) in binary.iter().enumerate() {
            let mut is_distinct = TRUE;
            if let Some(set) = exceptions {
                is_distinct = self.encoder.new_literal()?;
                self.encode_membership(!is_distinct, FALSE, item, set)?;
            }
            for &other in binary[..index].iter().chain(&unary) {
                self.encode_equality(FALSE, is_distinct, &[item, -other], 0)?;
            }
        }
        Ok(())
    }

    /// Two columns get the support encoding (Gent, ECAI 2002); more get a selector for each row (Bacchus, CP 2007).
    pub(super) fn encode_table(&mut self, items: &[View], rows: &[i64]) -> Result<(), Stop> {
        let is_possible =
            |row: &&[i64]| items.iter().zip(*row).all(|(&item, &cell)| self.flat.can_equal(item, cell.into()));
        let rows = rows.chunks(items.len()).filter(is_possible).sorted_unstable().dedup().collect_vec();
        let columns = (0..items.len()).filter(|&column| !items[column].is_constant()).collect_vec();
        let mut selectors = Vec::new();
        if columns.len() != 2 {
            selectors = self.encoder.new_literals(rows.len())?;
            self.encoder.clause(&selectors)?;
        }
        for (position, &column) in columns.iter().enumerate() {
            let mut supports = BTreeMap::<Value, Vec<Lit>>::new();
            for (index, row) in rows.iter().enumerate() {
                let support = match selectors.get(index) {
                    Some(&selector) => {
                        let is_equal = self.get_equal(items[column], row[column].into())?;
                        self.add_clause([!selector, is_equal]).map(|()| selector)?
                    }
                    None => self.get_equal(items[columns[1 - position]], row[columns[1 - position]].into())?,
                };
                supports.entry(row[column].into()).or_default().push(support);
            }
            self.encode_supports(items[column], supports)?;
        }
        Ok(())
    }

    /// Each value of `item` implies one of its `supports`, so a value without an entry is excluded.
    fn encode_supports(&mut self, item: View, supports: BTreeMap<Value, Vec<Lit>>) -> Result<(), Stop> {
        self.encode_membership(TRUE, FALSE, item, &supports.keys().copied().collect())?;
        for (value, lits) in supports {
            let is_equal = self.get_equal(item, value)?;
            self.add_clause([!is_equal].into_iter().chain(lits))?;
        }
        Ok(())
    }

    /// Unrolls the automaton to a layered graph, in which each true node and edge lies on a path of true ones
    /// (Bacchus, CP 2007; Abío, Gange, Mayer-Eichberger and Stuckey, CPAIOR 2016).
    pub(super) fn encode_regular(&mut self, items: &[View], automaton: &Automaton) -> Result<(), Stop> {
        let (mut layers, mut states) = (Vec::new(), BTreeSet::from([automaton.start]));
        for &item in items {
            let transitions = states.iter().flat_map(|&state| automaton.get_transitions_from(state)).copied();
            let layer = transitions.filter(|&(_, symbol, _)| self.flat.can_equal(item, symbol.into())).collect_vec();
            states = layer.iter().map(|&(.., next_state)| next_state).collect();
            layers.push(layer);
        }
        states.retain(|state| automaton.accepting.binary_search(state).is_ok());
        let mut next_nodes = self.new_layer_nodes(states)?;
        for (&item, mut layer) in items.iter().zip(layers).rev() {
            layer.retain(|(.., next_state)| next_nodes.contains_key(next_state));
            layer.sort_unstable_by_key(|&(state, symbol, next_state)| (state, next_state, symbol));
            let nodes = self.new_layer_nodes(layer.iter().map(|&(state, ..)| state).collect())?;
            let (mut supports, mut arrivals) = (BTreeMap::<Value, Vec<Lit>>::new(), BTreeMap::<usize, Vec<Lit>>::new());
            for outgoing in layer.chunk_by(|a, b| a.0 == b.0) {
                let (node, edges) = (nodes[&outgoing[0].0], outgoing.chunk_by(|a, b| a.2 == b.2).collect_vec());
                let edge_lits = if edges.len() == 1 { vec![node] } else { self.encoder.new_literals(edges.len())? };
                self.add_clause([!node].into_iter().chain(edge_lits.iter().copied()))?;
                for (transitions, edge) in edges.into_iter().zip(edge_lits) {
                    let symbols = transitions.iter().map(|&(_, symbol, _)| Value::from(symbol));
                    let lits: Vec<Lit> = symbols.clone().map(|symbol| self.get_equal(item, symbol)).try_collect()?;
                    self.add_clause([!edge].into_iter().chain(lits))?;
                    self.add_clause([!edge, node])?;
                    self.add_clause([!edge, next_nodes[&transitions[0].2]])?;
                    symbols.for_each(|symbol| supports.entry(symbol).or_default().push(edge));
                    arrivals.entry(transitions[0].2).or_default().push(edge);
                }
            }
            for (state, edges) in arrivals {
                self.add_clause([!next_nodes[&state]].into_iter().chain(edges))?;
            }
            self.encode_supports(item, supports)?;
            next_nodes = nodes;
        }
        Ok(())
    }

    /// A literal for each of `states`, of which one is true.
    fn new_layer_nodes(&mut self, states: BTreeSet<usize>) -> Result<BTreeMap<usize, Lit>, Stop> {
        let lits = if states.len() == 1 { vec![TRUE] } else { self.encoder.new_literals(states.len())? };
        self.add_clause(lits.iter().copied())?;
        Ok(states.into_iter().zip(lits).collect())
    }
}
