//! User-defined problems, including faulty ones, and the limits in `Settings`.

use std::time::Duration;

use reductio::formula::{Encoder, Family, Format, Model, Variables};
use reductio::problems::queens::Queens;
use reductio::search::Reduced;
use reductio::{
    Engine, ErrorKind, LinearObjective, ObjectiveSpec, Problem, Reduction, Rules, Settings, Stop, Value, Violation,
    require,
};

/// Minimizes the number of true variables, of which at least two of four must be true.
#[derive(Clone)]
struct AtLeastTwo {
    variables: Variables,
    bits: Family<4>,
    /// The number of variables in the linear objective, if there is one. Fewer than four understate the cost.
    term_count: Option<usize>,
}

impl AtLeastTwo {
    fn new(term_count: Option<usize>) -> Self {
        let mut variables = Variables::default();
        let bits = variables.family("bit", [1, 2, 1, 2]).unwrap();
        Self { variables, bits, term_count }
    }
}

impl Rules for AtLeastTwo {
    type Solution = Vec<bool>;

    fn verify(&self, bits: &Vec<bool>) -> Result<(), Violation> {
        require!(self.evaluate_objective(bits) >= 2, "fewer than two variables are true");
        Ok(())
    }

    fn objective_spec(&self) -> Option<ObjectiveSpec> {
        Some(ObjectiveSpec::minimize("true variables", None))
    }

    fn evaluate_objective(&self, bits: &Vec<bool>) -> Value {
        bits.iter().map(|&bit| Value::from(bit)).sum()
    }
}

impl Reduction for AtLeastTwo {
    type Solution = Vec<bool>;

    fn variables(&self) -> &Variables {
        &self.variables
    }

    fn encode(&self, encoder: &mut Encoder) -> Result<(), Stop> {
        encoder.at_least(&self.bits.all().collect::<Vec<_>>(), 2)
    }

    fn decode(&self, model: &Model) -> Vec<bool> {
        self.bits.all().map(|lit| model.is_true(lit)).collect()
    }

    fn linear_objective(&self) -> Option<LinearObjective> {
        Some(LinearObjective { offset: 0, terms: self.bits.all().take(self.term_count?).map(|lit| (lit, 1)).collect() })
    }
}

impl Problem for AtLeastTwo {
    fn reduction(&self, _: &str) -> Result<Reduced<'_, Vec<bool>>, Stop> {
        Ok(Box::new(self.clone()))
    }
}

const COMPLETE_ENGINES: [Engine; 3] = [Engine::Auto, Engine::Varisat, Engine::Dpll];

#[test]
fn linear_objective_suffices_to_count_optimal_solutions() {
    for engine in COMPLETE_ENGINES {
        let outcome = reductio::count(&AtLeastTwo::new(Some(4)), None, &engine.into()).unwrap();
        assert_eq!((outcome.count, outcome.objective), (Some(6u32.into()), Some(2)));
    }
}

#[test]
fn objective_that_cannot_be_bounded_is_a_usage_error() {
    for engine in COMPLETE_ENGINES {
        let (problem, settings) = (AtLeastTwo::new(None), engine.into());
        assert_eq!(reductio::solve(&problem, &settings).unwrap_err().kind, ErrorKind::Usage);
        assert_eq!(reductio::count(&problem, None, &settings).unwrap_err().kind, ErrorKind::Usage);
    }
}

#[test]
fn understated_objective_is_never_optimal() {
    for engine in COMPLETE_ENGINES {
        let error = reductio::solve(&AtLeastTwo::new(Some(1)), &engine.into()).unwrap_err();
        assert_eq!(error.kind, ErrorKind::VerificationFailed);
    }
}

#[test]
fn family_of_four_dimensions_is_exported_with_its_names() {
    let mut text = Vec::new();
    reductio::export(&AtLeastTwo::new(Some(4)), Format::Wcnf, &Settings::default(), &mut text).unwrap();
    assert!(String::from_utf8(text).unwrap().contains("c varname 4 bit(0,1,0,1)\n"));
}

#[test]
fn opb_header_has_the_integer_size() {
    let mut text = Vec::new();
    reductio::export(&AtLeastTwo::new(Some(4)), Format::Opb, &Settings::default(), &mut text).unwrap();
    // The constraint's integers sum to 4 + 2, which has three bits.
    assert!(text.starts_with(b"* #variable= 4 #constraint= 1 #equal= 0 intsize= 3\n"));
}

#[test]
fn export_obeys_the_timeout() {
    let settings = Settings { timeout: Some(Duration::ZERO), ..Settings::default() };
    assert!(matches!(reductio::export(&Queens::new(50), Format::Cnf, &settings, std::io::sink()), Err(Stop::Timeout)));
}

#[test]
fn memory_limit_rejects_a_large_formula() {
    let settings = Settings { max_memory: Some(1 << 20), ..Engine::Varisat.into() };
    assert_eq!(reductio::solve(&Queens::new(300), &settings).unwrap_err().kind, ErrorKind::Limit);
}
