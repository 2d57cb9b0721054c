//! Cut-set CEGAR on the kernel: the graph that remains when its narrow regions are replaced by tables.
//!
//! The formula selects one row of each table. A row contributes *links*: the segments of its paths between boundary
//! vertices. The selected rows must give each boundary vertex degree 2, and their links must be connected.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::dynamic_programming::PartialTables;
use super::two_factor::TwoFactor;
use crate::formula::{Encoder, Lit, Model};
use crate::graph::connectivity::BfsForest;
use crate::job::EngineContext;
use crate::sat::{SatEngine, SatResult, SolverSession};
use crate::{Graph, Stop};

/// Up to this many literals, "exactly two" uses the binomial encoding, without auxiliary variables.
const MAX_BINOMIAL_LITERALS: usize = 6;
/// A cut of up to this many links gets an at-least-two constraint, which CDCL cannot infer from parity.
const MAX_STRENGTHENED_CUT_SIZE: usize = 24;

/// Finds a Hamilton cycle of `graph` that consists of witnesses of `partial_tables`, or proves that none exists.
///
/// `patch` may merge the cycles of each model, and returns the vertices of the remaining cycles.
pub(super) fn solve_kernel(
    graph: &Graph,
    partial_tables: &PartialTables,
    context: &EngineContext,
    mut patch: impl FnMut(&mut TwoFactor) -> Result<Vec<Vec<usize>>, Stop>,
) -> Result<Option<TwoFactor>, Stop> {
    let mut session = SolverSession::new(SatEngine::CDCL, 0, context);
    let kernel = session.encode(|encoder| Kernel::new(graph.len(), partial_tables, encoder, context))?;
    let variable_count = session.size().variables;
    // Only `Unsat` ends the loop. No conflict limit is set, so every other result is `Sat`.
    while session.solve(&[])? != SatResult::Unsat {
        context.add_statistic("refinements", 1);
        let mut factor = kernel.decode_two_factor(&session.get_model(variable_count));
        let subtours = factor.collect_cycles();
        let patched = patch(&mut factor)?;
        if patched.len() == 1 {
            return Ok(Some(factor));
        }
        session.encode(|encoder| kernel.encode_cut_sets(&subtours, encoder, context))?;
        if patched.len() < subtours.len() {
            session.encode(|encoder| kernel.encode_cut_sets(&patched, encoder, context))?;
        }
    }
    Ok(None)
}

/// A subgraph and the indices of its selectable rows.
struct SelectedTable {
    subgraph: usize,
    rows: Vec<u32>,
}

/// Selects the tables that minimize the size of the formula. A large table is replaced by those of its children,
/// restricted to the rows that its backpointers use.
fn select_tables(partial_tables: &PartialTables) -> Vec<SelectedTable> {
    let PartialTables { subgraphs, backpointers, .. } = partial_tables;
    let mut used_rows: Vec<Vec<u32>> = vec![Vec::new(); subgraphs.len()];
    partial_tables.iter_roots().for_each(|(subgraph, row_count)| used_rows[subgraph] = (0..row_count as u32).collect());
    for subgraph in (0..subgraphs.len()).rev() {
        let Some(children) = subgraphs[subgraph].children.filter(|_| !backpointers[subgraph].is_empty()) else {
            continue;
        };
        for (side, child) in children.into_iter().enumerate() {
            let child_rows = used_rows[subgraph].iter().map(|&row| backpointers[subgraph][row as usize][side]);
            used_rows[child] = child_rows.sorted_unstable().dedup().collect();
        }
    }
    let get_own_cost = |subgraph: usize| subgraphs[subgraph].boundary.len() * (used_rows[subgraph].len() + 1);
    let mut min_costs = Vec::with_capacity(subgraphs.len());
    for (index, subgraph) in subgraphs.iter().enumerate() {
        let split_cost = subgraph.children.map_or(usize::MAX, |[a, b]| min_costs[a] + min_costs[b]);
        min_costs.push(get_own_cost(index).min(split_cost));
    }
    let (mut tables, mut stack) = (Vec::new(), partial_tables.iter_roots().map(|(subgraph, _)| subgraph).collect_vec());
    while let Some(subgraph) = stack.pop() {
        match subgraphs[subgraph].children.filter(|_| min_costs[subgraph] < get_own_cost(subgraph)) {
            Some(children) => stack.extend(children),
            None => tables.push(SelectedTable { subgraph, rows: used_rows[subgraph].clone() }),
        }
    }
    // The variable order initializes the solver's decision heuristic, and the input order works well.
    tables.sort_by_key(|table| subgraphs[table.subgraph].boundary.iter().min());
    tables
}

/// The variables of the formula.
struct Kernel<'a> {
    partial_tables: &'a PartialTables,
    /// Each table with the selector literal of each row.
    tables: Vec<(SelectedTable, Vec<Lit>)>,
    /// The links at each vertex, as (other endpoint, literal). An interior vertex has none.
    links: Vec<Vec<(usize, Lit)>>,
}

impl<'a> Kernel<'a> {
    /// Adds all clauses except the cut-set clauses.
    fn new(
        vertex_count: usize,
        partial_tables: &'a PartialTables,
        encoder: &mut Encoder,
        context: &EngineContext,
    ) -> Result<Self, Stop> {
        let true_literal = encoder.new_literal()?;
        encoder.clause(&[true_literal])?;
        let mut kernel = Self { partial_tables, tables: Vec::new(), links: vec![Vec::new(); vertex_count] };
        // For each boundary vertex, the unary degree literals of all tables, of which exactly two must be true.
        let mut degree_literals: BTreeMap<usize, Vec<Lit>> = BTreeMap::new();
        let mut paths = TwoFactor::from_edges(vertex_count, []);
        for table in select_tables(partial_tables) {
            let boundary =
                partial_tables.subgraphs[table.subgraph].boundary.iter().map(|&vertex| vertex as usize).collect_vec();
            let mut selector = RowSelector::new(table.rows.len(), true_literal, encoder)?;
            let mut links: BTreeMap<(usize, usize), Vec<bool>> = BTreeMap::new();
            let mut degrees = vec![Vec::new(); boundary.len()];
            for (index, &row) in table.rows.iter().enumerate() {
                let edges = partial_tables.reconstruct_edges(table.subgraph, row);
                edges.iter().for_each(|&(u, v)| paths.add_edge(u, v));
                for (&start, degrees) in boundary.iter().zip(&mut degrees) {
                    degrees.push(paths.iter_mates(start).count());
                    let find_link_end =
                        |mate| paths.iter_cycle(start, Some(mate)).skip(1).find(|vertex| boundary.contains(vertex));
                    for end in paths.iter_mates(start).filter_map(find_link_end).filter(|&end| start < end) {
                        links.entry((start, end)).or_insert_with(|| vec![false; table.rows.len()])[index] = true;
                    }
                }
                edges.iter().for_each(|&(u, v)| paths.remove_edge(u, v));
            }
            for ((u, v), rows) in links {
                let link = selector.encode_membership(rows, encoder)?;
                kernel.links[u].push((v, link));
                kernel.links[v].push((u, link));
            }
            for ((&vertex, degrees), min_degree) in boundary.iter().zip(&degrees).cartesian_product([1, 2]) {
                let edge = selector
                    .encode_membership(degrees.iter().map(|&degree| degree >= min_degree).collect(), encoder)?;
                degree_literals.entry(vertex).or_default().extend(Some(edge).filter(|&edge| edge != !true_literal));
            }
            kernel.tables.push((table, selector.rows));
        }
        for edges in degree_literals.into_values() {
            let (constant_true, undecided): (Vec<Lit>, Vec<Lit>) =
                edges.into_iter().partition(|&edge| edge == true_literal);
            match constant_true.len() {
                0 if undecided.len() <= context.threshold(MAX_BINOMIAL_LITERALS) => {
                    encode_exactly_two_binomial(&undecided, encoder)?
                }
                0 => encode_exactly_two_sequential(&undecided, encoder)?,
                1 => encoder.exactly_one(undecided)?,
                true_count => encoder.at_most(&undecided, 2 - true_count as crate::Value)?,
            }
        }
        Ok(kernel)
    }

    /// The 2-factor that `model` selects.
    fn decode_two_factor(&self, model: &Model) -> TwoFactor {
        let chosen = self
            .tables
            .iter()
            .map(|(table, rows)| (table.subgraph, table.rows[model.find_first_true(rows.iter().copied())]));
        TwoFactor::from_edges(
            self.links.len(),
            chosen.flat_map(|(subgraph, row)| self.partial_tables.reconstruct_edges(subgraph, row)),
        )
    }

    /// Requires links across the cut of each of `sets`, which partition the vertices.
    fn encode_cut_sets(&self, sets: &[Vec<usize>], encoder: &mut Encoder, context: &EngineContext) -> Result<(), Stop> {
        let select_boundary =
            |set: &Vec<usize>| set.iter().copied().filter(|&vertex| !self.links[vertex].is_empty()).collect_vec();
        let sets = sets.iter().map(select_boundary).filter(|set| !set.is_empty()).collect_vec();
        if sets.len() < 2 {
            return Ok(());
        }
        let mut set_indices = vec![0; self.links.len()];
        sets.iter().enumerate().for_each(|(index, set)| set.iter().for_each(|&vertex| set_indices[vertex] = index));
        let iter_links = |vertex: usize| self.links[vertex].iter().map(move |&(other, link)| (vertex, other, link));
        let internal = sets
            .iter()
            .flatten()
            .flat_map(|&vertex| iter_links(vertex))
            .filter(|&(u, v, _)| set_indices[u] == set_indices[v]);
        let internal =
            Graph::new(set_indices.len(), &internal.map(|(u, v, _)| (u as u32, v as u32)).collect_vec(), false);
        let odd = BfsForest::new(&internal, &context.limits)?.has_odd_depth;
        for set in &sets {
            let cut =
                set.iter().flat_map(|&vertex| iter_links(vertex)).filter(|&(u, v, _)| set_indices[u] != set_indices[v]);
            let is_bipartite = set.iter().all(|&u| internal.neighbors(u).all(|v| odd[u] != odd[v]));
            if is_bipartite && 2 * set.iter().filter(|&&vertex| odd[vertex]).count() == set.len() {
                // The two equal sides have the same number of internal link endpoints, so each has an outgoing link.
                // For a directed instance, these are the incoming and the outgoing arc.
                for side in [false, true] {
                    encoder.at_least_one(cut.clone().filter(|&(u, ..)| odd[u] == side).map(|(.., link)| link))?;
                }
            } else {
                let cut = cut.map(|(.., link)| link).collect_vec();
                if cut.len() <= context.threshold(MAX_STRENGTHENED_CUT_SIZE) {
                    encode_at_least_two(&cut, encoder)?
                } else {
                    encoder.clause(&cut)?
                }
            }
        }
        Ok(())
    }
}

/// The one-hot selection of a row of one table.
struct RowSelector {
    rows: Vec<Lit>,
    true_literal: Lit,
    /// The membership literals of the row sets that contain row 0. A complement uses the negation.
    sets: FxHashMap<Vec<bool>, Lit>,
}

impl RowSelector {
    fn new(row_count: usize, true_literal: Lit, encoder: &mut Encoder) -> Result<Self, Stop> {
        let rows = match row_count {
            1 => vec![true_literal],
            2 => encoder.new_literal().map(|second| vec![!second, second])?,
            _ => encoder
                .new_literals(row_count)
                .and_then(|rows| encoder.exactly_one(rows.iter().copied()).map(|()| rows))?,
        };
        Ok(Self { rows, true_literal, sets: FxHashMap::default() })
    }

    /// A literal that is true if and only if the selected row is in `set`.
    fn encode_membership(&mut self, set: Vec<bool>, encoder: &mut Encoder) -> Result<Lit, Stop> {
        let iter_members = |is_member: bool| {
            self.rows.iter().zip(&set).filter(move |&(_, &value)| value == is_member).map(|(&row, _)| row)
        };
        for is_member in [true, false] {
            if let Ok(single) = iter_members(is_member).at_most_one() {
                return Ok(single.unwrap_or(!self.true_literal).with_polarity(is_member));
            }
        }
        let normalized = set.iter().map(|&is_member| is_member == set[0]).collect_vec();
        if let Some(cached) = self.sets.get(&normalized) {
            return Ok(cached.with_polarity(set[0]));
        }
        let literal = encoder.new_literal()?;
        for is_member in [true, false] {
            iter_members(is_member).try_for_each(|row| encoder.clause(&[!row, literal.with_polarity(is_member)]))?;
            encoder.at_least_one(iter_members(is_member).chain([!literal.with_polarity(is_member)]))?;
        }
        self.sets.insert(normalized, literal.with_polarity(set[0]));
        Ok(literal)
    }
}

fn encode_at_least_two(literals: &[Lit], encoder: &mut Encoder) -> Result<(), Stop> {
    // No literals give the empty clause.
    (0..literals.len().max(1)).try_for_each(|omitted| {
        encoder.at_least_one(
            literals.iter().enumerate().filter(|&(index, _)| index != omitted).map(|(_, &literal)| literal),
        )
    })
}

fn encode_exactly_two_binomial(literals: &[Lit], encoder: &mut Encoder) -> Result<(), Stop> {
    encode_at_least_two(literals, encoder)?;
    literals.iter().array_combinations().try_for_each(|[&a, &b, &c]| encoder.clause(&[!a, !b, !c]))
}

/// `literals` must not be empty.
fn encode_exactly_two_sequential(literals: &[Lit], encoder: &mut Encoder) -> Result<(), Stop> {
    // Whether at least one, and at least two, of the preceding literals are true.
    let (mut one, mut two) = (literals[0], encoder.new_literal()?);
    encoder.clause(&[!two])?;
    for &literal in &literals[1..] {
        let (next_one, next_two) = (encoder.new_literal()?, encoder.new_literal()?);
        let upward_clauses: [&[Lit]; 4] =
            [&[!one, next_one], &[!literal, next_one], &[!two, next_two], &[!one, !literal, next_two]];
        let downward_clauses: [&[Lit]; 3] = [&[!next_one, one, literal], &[!next_two, two, literal], &[!next_two, one]];
        upward_clauses.into_iter().chain(downward_clauses).try_for_each(|clause| encoder.clause(clause))?;
        encoder.clause(&[!two, !literal])?;
        (one, two) = (next_one, next_two);
    }
    encoder.clause(&[two])
}
