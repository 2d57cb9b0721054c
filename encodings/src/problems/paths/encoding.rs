//! The arc encoding of every path problem: one variable for each arc, degree constraints and subtour elimination.

use itertools::Itertools;

use super::{PathInstance, PathVariables};
use crate::formula::{Encoder, Lit, Model, Variables};
use crate::{LinearObjective, Reduction, RefinementMode, Stop};

/// How an [`ArcEncoding`] excludes cycles that are disjoint from the path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SubtourElimination {
    /// Each vertex has a binary counter, which every arc of the path increments.
    ///
    /// After Johnson, "Quasi-linear reduction of Hamiltonian Cycle Problem (HCP) to Satisfiability Problem (SAT)"
    /// (2014), with an adder instead of his shift register.
    Counter,
    /// CEGAR: cut-set clauses are added for the subtours of each model.
    ///
    /// After Ohashi, Soh, Le Berre, Nabeshima, Banbara, Inoue and Tamura, "SAT-Based CEGAR Method for the Hamiltonian
    /// Cycle Problem Enhanced by Cut-Set Constraints" (SAT 2025).
    CutSet,
}

/// The encoding of a [`PathInstance`] over [`PathVariables`].
pub struct ArcEncoding<'a, I> {
    instance: &'a I,
    elimination: SubtourElimination,
    variables: Variables,
    path: PathVariables<'a>,
    objective: Option<LinearObjective>,
}

impl<'a, I: PathInstance> ArcEncoding<'a, I> {
    /// Declares the variables.
    pub fn new(instance: &'a I, elimination: SubtourElimination) -> Result<Self, Stop> {
        let mut variables = Variables::default();
        let path = PathVariables::new(instance, &mut variables)?;
        let objective = instance.build_objective(&path)?;
        Ok(Self { instance, elimination, variables, path, objective })
    }

    /// The cycles of `model` that are disjoint from its decoded `path`, each in traversal order.
    pub fn find_subtours(&self, path: &[usize], model: &Model) -> Vec<Vec<usize>> {
        let is_skipped = |vertex| self.path.get_skipped_literal(vertex).is_some_and(|skipped| model.is_true(skipped));
        let mut visited = (0..self.instance.graph().len()).map(is_skipped).collect_vec();
        path.iter().for_each(|&vertex| visited[vertex] = true);
        let subtours = (0..visited.len()).map(|start| {
            let successors = std::iter::successors(Some(start), |&vertex| self.path.find_successor(vertex, model));
            successors.take_while(|&vertex| !std::mem::replace(&mut visited[vertex], true)).collect_vec()
        });
        subtours.filter(|subtour| !subtour.is_empty()).collect()
    }

    /// Adds the cut-set clauses of the disjoint `vertex_sets`: a path that visits a set enters it or starts in it,
    /// and leaves it or ends in it.
    pub fn encode_cut_sets(&self, vertex_sets: &[Vec<usize>], encoder: &mut Encoder) -> Result<(), Stop> {
        let (instance, path) = (self.instance, &self.path);
        let mut set_indices = vec![usize::MAX; instance.graph().len()];
        for (set_index, set) in vertex_sets.iter().enumerate() {
            set.iter().for_each(|&vertex| set_indices[vertex] = set_index);
            let unvisited = self.encode_unvisited(set, encoder)?;
            let select_crossing = |(other, arc): (usize, Lit)| (set_indices[other] != set_index).then_some(arc);
            let incoming = set.iter().flat_map(|&vertex| path.iter_incoming(vertex)).filter_map(select_crossing);
            let starts = set.iter().filter(|&&vertex| instance.can_start(vertex));
            encoder.at_least_one(incoming.chain(starts.map(|&vertex| path.first.at([vertex]))).chain(unvisited))?;
            let outgoing = set.iter().flat_map(|&vertex| path.iter_outgoing(vertex)).filter_map(select_crossing);
            let ends = set.iter().filter(|&&vertex| instance.can_end(vertex));
            encoder.at_least_one(outgoing.chain(ends.map(|&vertex| path.last.at([vertex]))).chain(unvisited))?;
        }
        Ok(())
    }

    /// A literal which implies that every vertex of `set` is skipped, or `None` for a spanning path.
    fn encode_unvisited(&self, set: &[usize], encoder: &mut Encoder) -> Result<Option<Lit>, Stop> {
        if I::IS_SPANNING {
            return Ok(None);
        }
        let visited = encoder.new_literal()?;
        let mut skipped_literals = set.iter().filter_map(|&vertex| self.path.get_skipped_literal(vertex));
        skipped_literals.try_for_each(|skipped| encoder.clause(&[skipped, visited]))?;
        Ok(Some(!visited))
    }

    /// No edge is used in both directions.
    fn forbid_two_cycles(&self, encoder: &mut Encoder) -> Result<(), Stop> {
        for (arc, (tail, head)) in self.instance.graph().arcs().enumerate() {
            if let Some(reverse) = self.path.find_arc_literal(head, tail).filter(|_| tail < head) {
                encoder.clause(&[!self.path.arc.at([arc]), !reverse])?;
            }
        }
        Ok(())
    }

    /// The first vertex has counter 0, and each arc adds 1. The modulus exceeds the vertex count, so no cycle can
    /// wrap around.
    fn encode_counters(&self, encoder: &mut Encoder) -> Result<(), Stop> {
        let vertex_count = self.instance.graph().len();
        let bit_width = vertex_count.max(1).ilog2() as usize + 1;
        let bits = encoder.new_literals(vertex_count * bit_width)?;
        let get_counter = |vertex: usize| &bits[vertex * bit_width..][..bit_width];
        for tail in 0..vertex_count {
            get_counter(tail).iter().try_for_each(|&bit| encoder.clause(&[!self.path.first.at([tail]), !bit]))?;
            let incremented = encode_increment(get_counter(tail), encoder)?;
            for (head, arc) in self.path.iter_outgoing(tail) {
                for (&expected, &bit) in incremented.iter().zip(get_counter(head)) {
                    encoder.clause(&[!arc, !expected, bit])?;
                    encoder.clause(&[!arc, expected, !bit])?;
                }
            }
        }
        Ok(())
    }
}

impl<I: PathInstance> Reduction for ArcEncoding<'_, I> {
    type Solution = Vec<usize>;

    fn variables(&self) -> &Variables {
        &self.variables
    }

    fn encode(&self, encoder: &mut Encoder) -> Result<(), Stop> {
        self.instance.encode_relaxation(&self.path, encoder)?;
        self.forbid_two_cycles(encoder)?;
        match self.elimination {
            SubtourElimination::Counter => self.encode_counters(encoder),
            SubtourElimination::CutSet => Ok(()),
        }
    }

    fn decode(&self, model: &Model) -> Vec<usize> {
        self.path.decode(model)
    }

    fn linear_objective(&self) -> Option<LinearObjective> {
        self.objective.clone()
    }

    fn is_lazy(&self) -> bool {
        self.elimination == SubtourElimination::CutSet
    }

    fn refine(&self, model: &Model, _: RefinementMode, encoder: &mut Encoder) -> Result<Option<Vec<usize>>, Stop> {
        let path = self.decode(model);
        let subtours = if self.is_lazy() { self.find_subtours(&path, model) } else { Vec::new() };
        if subtours.is_empty() {
            return Ok(Some(path));
        }
        self.encode_cut_sets(&subtours, encoder)?;
        Ok(None)
    }
}

/// The bits of `counter + 1`, least significant first, from a chain of half adders.
fn encode_increment(counter: &[Lit], encoder: &mut Encoder) -> Result<Vec<Lit>, Stop> {
    let mut carry = counter[0];
    let mut incremented = vec![!carry];
    for (index, &bit) in counter.iter().enumerate().skip(1) {
        // `Encoder::xor_gate` would emit these clauses in another order, and so change the exported formula.
        let sum = encoder.new_literal()?;
        for (a, b) in [(false, false), (false, true), (true, false), (true, true)] {
            encoder.clause(&[!bit.with_polarity(a), !carry.with_polarity(b), sum.with_polarity(a != b)])?;
        }
        incremented.push(sum);
        if index + 1 < counter.len() {
            carry = encoder.and_gate(&[bit, carry])?;
        }
    }
    Ok(incremented)
}
