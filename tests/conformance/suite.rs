//! The checks that every problem must pass.

use std::ops::ControlFlow;
use std::time::Duration;

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use reductio::constraints::{AmoEncoding, CardinalityEncoding};
use reductio::formula::Style;
use reductio::{Engine, Error, ErrorKind, Outcome, Settings, Shard, Status, Task, Value};

use crate::{Rng, Sample};

/// The default number of instances of each problem.
const DEFAULT_CASE_COUNT: u64 = 30;
/// The number of further runs of `auto` and `native` on each instance, with their thresholds lowered.
const THRESHOLD_VARIANT_COUNT: usize = 2;

/// The result of brute force.
struct Expected {
    /// The sorted keys of the solutions; of the optimal ones if the objective has no bound.
    solutions: Vec<String>,
    optimum: Option<Value>,
}

fn run_brute_force<P: Sample>(problem: &P) -> Expected {
    let candidates = problem.list_candidates().into_iter();
    let valid = candidates
        .filter_map(|candidate| Some((problem.verify_and_evaluate(&candidate).ok()?, candidate)))
        .collect_vec();
    let sign = problem.objective_spec().filter(|spec| spec.bound.is_none()).map(|spec| spec.sense.sign());
    let optimum = sign.and_then(|sign| valid.iter().filter_map(|(value, _)| *value).min_by_key(|value| value * sign));
    let optimal = valid.iter().filter(|(value, _)| sign.is_none() || *value == optimum);
    Expected { solutions: optimal.map(|(_, solution)| problem.to_canonical_key(solution)).sorted().collect(), optimum }
}

/// Compares `P` with brute force under every engine and encoding, and panics with a shrunk failing instance.
pub fn assert_conformance<P: Sample>() {
    let case_count = std::env::var("REDUCTIO_CASES").map_or(DEFAULT_CASE_COUNT, |count| count.parse().unwrap());
    for case in 0..case_count {
        let mut rng = Rng::seed_from_u64(case);
        let problem = P::generate_random(&mut rng);
        let expected = run_brute_force(&problem);
        for settings in generate_settings::<P>(&mut rng, case) {
            if let Err(failure) = check_all_tasks(&problem, &expected, &settings) {
                let (problem, failure) = shrink_failure(problem, failure, &settings);
                panic!("case {case}: {failure}\n{problem:?}\n{settings:?}");
            }
        }
    }
}

/// Settings for each engine, with random options. The encodings rotate with `case`.
fn generate_settings<P: Sample>(rng: &mut Rng, case: u64) -> Vec<Settings> {
    let default_runs = Engine::BUILT_IN.iter().map(|engine| (engine.clone(), false));
    let threshold_runs = std::iter::repeat_n([Engine::Auto, Engine::Native], THRESHOLD_VARIANT_COUNT).flatten();
    let runs = default_runs.chain(threshold_runs.map(|engine| (engine, true)));
    let generate = |((engine, lowers_thresholds), rotation): ((Engine, bool), usize)| {
        let mut settings = Settings { threads: rng.random_range(1..=3), seed: case, ..engine.clone().into() };
        settings.shard = rng.random_bool(0.3).then(|| Shard { index: 0, count: rng.random_range(2..=4) });
        settings.style.break_symmetry = rng.random();
        settings.threshold_override = lowers_thresholds.then(|| rng.random());
        if !matches!(engine, Engine::Auto | Engine::Backtrack | Engine::Native) {
            settings.encoding = Some(P::ENCODINGS[rotation % P::ENCODINGS.len()].to_owned());
            let (amo, card) = (AmoEncoding::ALL.choose(rng).copied(), *CardinalityEncoding::ALL.choose(rng).unwrap());
            settings.style = Style { amo, card, ..settings.style };
        }
        if engine == Engine::Walksat {
            // The status `unknown` is permitted, so the test does not depend on the clock.
            settings.timeout = Some(Duration::from_millis(5));
        }
        settings
    };
    runs.zip(case as usize..).map(generate).collect()
}

/// Removes constraint groups for as long as the instance still fails.
fn shrink_failure<P: Sample>(mut problem: P, mut failure: String, settings: &Settings) -> (P, String) {
    loop {
        let groups = 0..problem.group_count();
        let remove_group =
            |group| problem.restrict_to_groups(&groups.clone().filter(|&other| other != group).collect_vec());
        let mut candidates =
            groups.clone().filter_map(remove_group).filter(|smaller| smaller.group_count() < groups.len());
        let find_failure =
            |smaller: P| Some((check_all_tasks(&smaller, &run_brute_force(&smaller), settings).err()?, smaller));
        match candidates.find_map(find_failure) {
            Some(failing) => (failure, problem) = failing,
            None => return (problem, failure),
        }
    }
}

macro_rules! check_eq {
    ($subject:expr, $actual:expr, $expected:expr) => {
        if $actual != $expected {
            return Err(format!("{}: found {:?}, expected {:?}", $subject, $actual, $expected));
        }
    };
}

/// The outcomes of every shard, or `None` if the engine is documented not to support `task` and rejects it.
fn run_all_shards<P: Sample>(
    problem: &P,
    task: Task,
    settings: &Settings,
    mut search: impl FnMut(&Settings) -> Result<Outcome<P::Solution>, Error>,
) -> Result<Option<Vec<Outcome<P::Solution>>>, String> {
    let is_supported = match settings.engine {
        Engine::Native => problem.supports_native(task),
        Engine::Walksat => task == Task::Solve,
        _ => true,
    };
    let count = settings.shard.map_or(1, |shard| shard.count);
    let run_shard = |index| {
        // Shards must be consistent for any number of threads on each machine.
        let threads = 1 + (settings.threads + index + 2) % 3;
        search(&Settings { shard: settings.shard.map(|_| Shard { index, count }), threads, ..settings.clone() })
    };
    match (0..count).map(run_shard).collect() {
        Err(Error { kind: ErrorKind::Usage, .. }) if !is_supported => Ok(None),
        outcomes => outcomes.map(Some).map_err(|error| format!("{task:?}: {error}")),
    }
}

fn check_all_tasks<P: Sample>(problem: &P, expected: &Expected, settings: &Settings) -> Result<(), String> {
    check_solve(problem, expected, settings)?;
    let unsharded = Settings { shard: None, ..settings.clone() };
    for (limit, settings) in [(None, settings), (Some(2), &unsharded)] {
        let count = |settings: &Settings| reductio::count(problem, limit, settings);
        let Some(outcomes) = run_all_shards(problem, Task::Count { limit }, settings, count)? else { continue };
        let expected_count = limit.unwrap_or(u64::MAX).min(expected.solutions.len() as u64);
        let counts = outcomes.iter().map(|outcome| u64::try_from(outcome.count.as_ref().unwrap()).unwrap());
        check_eq!(format!("count up to {limit:?}"), counts.clone().sum::<u64>(), expected_count);
        let is_partial = settings.shard.is_some() || limit == Some(expected_count);
        let statuses = outcomes.iter().map(|outcome| outcome.status).dedup().collect_vec();
        check_eq!("status of the count", statuses, [if is_partial { Status::Partial } else { Status::Complete }]);
    }
    let mut listed = Vec::new();
    let list = |settings: &Settings| {
        reductio::list(problem, settings, |solution| {
            listed.push(problem.to_canonical_key(solution));
            ControlFlow::Continue(())
        })
    };
    if let Some(outcomes) = run_all_shards(problem, Task::List { limit: None }, settings, list)? {
        listed.sort();
        check_eq!("list", listed, expected.solutions);
        check_eq!("undecided lists", outcomes.iter().filter(|outcome| outcome.status == Status::Unknown).count(), 0);
    }
    Ok(())
}

fn check_solve<P: Sample>(problem: &P, expected: &Expected, settings: &Settings) -> Result<(), String> {
    let solve = |settings: &Settings| reductio::solve(problem, settings);
    let Some(outcomes) = run_all_shards(problem, Task::Solve, settings, solve)? else { return Ok(()) };
    for solution in outcomes.iter().filter_map(|outcome| outcome.solution.as_ref()) {
        check_round_trip(problem, solution)?;
    }
    if settings.engine == Engine::Walksat && outcomes.iter().any(|outcome| outcome.status == Status::Unknown) {
        return Ok(());
    }
    check_eq!("satisfiable", outcomes.iter().any(|outcome| outcome.solution.is_some()), !expected.solutions.is_empty());
    if let (Some(spec), Some(_)) = (problem.objective_spec(), expected.optimum) {
        let best =
            outcomes.iter().filter_map(|outcome| outcome.objective).min_by_key(|value| value * spec.sense.sign());
        check_eq!("optimum", best, expected.optimum);
    }
    for outcome in &outcomes {
        let expected_status = match (outcome.solution.is_some(), expected.optimum) {
            (true, None) => Status::Sat,
            _ if settings.shard.is_some() => Status::Partial,
            (true, Some(_)) => Status::Optimal,
            (false, _) => Status::Unsat,
        };
        check_eq!("status", outcome.status, expected_status);
    }
    Ok(())
}

/// Checks that each format of `solution` parses to the same solution, and that its picture has finite coordinates.
fn check_round_trip<P: Sample>(problem: &P, solution: &P::Solution) -> Result<(), String> {
    let (mut line, mut text) = (String::new(), String::new());
    problem.write_line(solution, &mut line);
    problem.write_text(solution, &mut text);
    check_eq!("line breaks in a line of list", line.matches('\n').count(), 0);
    for parsed in [problem.parse_json(&problem.to_json(solution)), problem.parse_text(&line), problem.parse_text(&text)]
    {
        let parsed = parsed.map_err(|cause| format!("{text:?} does not parse: {cause}"))?;
        check_eq!("parsed solution", problem.to_canonical_key(&parsed), problem.to_canonical_key(solution));
    }
    let svg = problem.draw_solution(solution).map(|figure| figure.to_svg()).unwrap_or_default();
    check_eq!("NaN coordinates in the picture", svg.matches("NaN").count(), 0);
    Ok(())
}
