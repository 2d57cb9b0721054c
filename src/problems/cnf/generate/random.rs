//! Seeded random formulas.

use rand::RngExt;
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashSet;

use crate::formula::{Cnf, Encoder, Lit, MAX_VARIABLES, Model, Style, Var};
use crate::input::{BuiltIn, Input};
use crate::{Limits, Stop};

/// The clause-to-variable ratio at the satisfiability threshold of random k-SAT, for k = 1 to 7 (Mertens, Mézard and
/// Zecchina, RSA 2006).
const THRESHOLD_RATIOS: [f64; 7] = [0.1, 1.0, 4.267, 9.931, 21.117, 43.37, 87.79];
/// A vertex of this degree has 512 clauses.
const MAX_DEGREE: usize = 10;
/// After this many attempts for each edge, an edge is untouched with a probability of about e⁻²⁰.
const SWAPS_PER_EDGE: usize = 10;

/// Uniform random k-SAT: each clause has `k` distinct variables with random polarities. The family `planted` draws an
/// assignment first, and then only clauses that it satisfies.
pub(super) fn generate_ksat(family: &BuiltIn, input: &Input) -> Result<Cnf, Stop> {
    let variable_count: usize = family.parse_argument(&format!("{}:100", family.name))?;
    let k: usize = family.parse_parameter("k", 3)?;
    if !(1..=THRESHOLD_RATIOS.len().min(variable_count)).contains(&k) || variable_count > MAX_VARIABLES {
        return Err(input.error(format!(
            "k must be from 1 to {}, and the variable count from k to {MAX_VARIABLES}",
            THRESHOLD_RATIOS.len()
        )));
    }
    let ratio = family.parse_parameter("ratio", THRESHOLD_RATIOS[k - 1])?;
    if !ratio.is_finite() || ratio < 0.0 {
        return Err(input.error("the clause-to-variable ratio must be finite and at least 0"));
    }
    let clause_count = (ratio * variable_count as f64).round() as u64;
    check_formula_memory(clause_count, k, &input.limits)?;
    let (mut cnf, mut rng, mut poller) = (Cnf::new(variable_count), family.new_rng()?, input.limits.new_poller());
    let planted_model = (family.name == "planted").then(|| Model((0..variable_count).map(|_| rng.random()).collect()));
    let mut clause: Vec<Lit> = Vec::new();
    while (cnf.len() as u64) < clause_count {
        poller.tick()?;
        clause.clear();
        while clause.len() < k {
            let lit = Lit::from_code(rng.random_range(0..2 * variable_count as u32) as usize);
            if clause.iter().all(|other| other.var() != lit.var()) {
                clause.push(lit);
            }
        }
        if planted_model.as_ref().is_none_or(|model| model.satisfies(&clause)) {
            cnf.push(&clause);
        }
    }
    Ok(cnf)
}

/// The Tseitin formula of a random regular graph: a variable for each edge, and a parity constraint for each vertex.
/// With an odd total charge it is unsatisfiable, and exponentially hard for resolution (Urquhart, JACM 1987).
pub(super) fn generate_tseitin(family: &BuiltIn, input: &Input) -> Result<Cnf, Stop> {
    let vertex_count = family.parse_argument::<u32>("tseitin:20")? as usize;
    let degree: usize = family.parse_parameter("degree", 4)?;
    if !(1..=MAX_DEGREE).contains(&degree) || degree >= vertex_count {
        return Err(input.error(format!("degree must be from 1 to {MAX_DEGREE}, and less than the vertex count")));
    } else if vertex_count % 2 == 1 && degree % 2 == 1 {
        return Err(input.error("the vertex count must be even if degree is odd"));
    } else if vertex_count * degree / 2 > MAX_VARIABLES {
        return Err(input.error(format!("the edge count must be at most {MAX_VARIABLES}")));
    }
    let is_charge_odd = match family.parse_parameter("charge", "odd".to_owned())?.as_str() {
        "odd" => true,
        "even" => false,
        value => return Err(input.error(format!("invalid value {value:?} for parameter charge: expected odd or even"))),
    };
    check_formula_memory((vertex_count as u64) << degree, degree, &input.limits)?;
    let (mut rng, mut poller) = (family.new_rng()?, input.limits.new_poller());
    let edges = generate_regular_graph(vertex_count, degree, &mut rng, &input.limits)?;

    // The charges of a random assignment are satisfiable even if the graph is disconnected.
    let (mut incident_edges, mut charges) = (vec![Vec::new(); vertex_count], vec![false; vertex_count]);
    for (index, edge) in edges.iter().enumerate() {
        let value: bool = rng.random();
        for &vertex in edge {
            incident_edges[vertex].push(Var::new(index).lit(true));
            charges[vertex] ^= value;
        }
    }
    charges[0] ^= is_charge_odd;
    let mut cnf = Cnf::new(edges.len());
    let mut encoder = Encoder::new(&mut cnf, edges.len(), Style::default());
    for (lits, charge) in incident_edges.iter().zip(charges) {
        poller.tick()?;
        encoder.parity(lits, charge)?;
    }
    Ok(cnf)
}

/// A simple regular graph: a circulant graph, randomized by swapping the endpoints of pairs of edges.
/// The configuration model would need a number of attempts that is exponential in the squared degree.
fn generate_regular_graph(
    vertex_count: usize,
    degree: usize,
    rng: &mut Pcg64Mcg,
    limits: &Limits,
) -> Result<Vec<[usize; 2]>, Stop> {
    let new_edge = |u: usize, v: usize| [u.min(v), u.max(v)];
    let mut edges = Vec::new();
    for distance in 1..=degree / 2 {
        edges.extend((0..vertex_count).map(|vertex| new_edge(vertex, (vertex + distance) % vertex_count)));
    }
    if degree % 2 == 1 {
        edges.extend((0..vertex_count / 2).map(|vertex| [vertex, vertex + vertex_count / 2]));
    }
    let (mut edge_set, mut poller) = (edges.iter().copied().collect::<FxHashSet<_>>(), limits.new_poller());
    for _ in 0..SWAPS_PER_EDGE * edges.len() {
        poller.tick()?;
        let indices = [(); 2].map(|()| rng.random_range(0..edges.len() as u32) as usize);
        let ([[a, b], other], side) = (indices.map(|index| edges[index]), usize::from(rng.random::<bool>()));
        let swapped = [new_edge(a, other[side]), new_edge(b, other[1 - side])];
        if swapped.iter().all(|edge| edge[0] != edge[1] && !edge_set.contains(edge)) {
            for (index, edge) in indices.into_iter().zip(swapped) {
                edge_set.remove(&std::mem::replace(&mut edges[index], edge));
                edge_set.insert(edge);
            }
        }
    }
    edges.sort_unstable();
    Ok(edges)
}

fn check_formula_memory(clause_count: u64, clause_length: usize, limits: &Limits) -> Result<(), Stop> {
    limits.check_memory(clause_count.saturating_mul(16 + 8 * clause_length as u64), "the formula")
}
