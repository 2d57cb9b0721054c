use std::sync::atomic::AtomicUsize;

use super::*;
use crate::portfolio::Incumbent;
use crate::{Error, Rules, Settings, Violation};

struct AnyNumber;

impl Rules for AnyNumber {
    type Solution = usize;

    fn verify(&self, _: &usize) -> Result<(), Violation> {
        Ok(())
    }
}

fn run_portfolio(threads: usize, strategies: Vec<Strategy<usize>>) -> SearchResult {
    let (settings, incumbent) = (Settings { threads, ..Settings::default() }, Incumbent::default());
    SearchContext::new(&AnyNumber, Task::Solve, &settings, &Limits::default(), &incumbent).run_portfolio(strategies)
}

fn loop_until_canceled(context: &SearchContext<usize>) -> SearchResult {
    loop {
        context.limits.check()?;
    }
}

#[test]
fn endless_strategies_do_not_starve_a_later_one() {
    for threads in 1..=4 {
        let strategies = vec![
            Strategy::timed(1.0, loop_until_canceled),
            Strategy::timed(1.0, loop_until_canceled),
            Strategy::timed(0.1, |context| context.report_solution(&7)).with_delay(Duration::from_millis(5)),
        ];
        assert_eq!(run_portfolio(threads, strategies).unwrap(), SearchStatus::Solved);
    }
}

#[test]
fn metered_strategies_alternate_deterministically_by_weight() {
    let record_schedule = || {
        let (schedule, running_count) = (Mutex::new(Vec::new()), AtomicUsize::new(0));
        let (log, running_count) = (&schedule, &running_count);
        let strategy = |index: usize, weight| {
            Strategy::metered(weight, move |context| {
                while lock(log).len() < 4000 {
                    assert_eq!(running_count.fetch_add(1, Relaxed), 0);
                    lock(log).push(index);
                    running_count.fetch_sub(1, Relaxed);
                    context.limits.charge_effort(Duration::from_millis(1))?;
                }
                Ok(SearchStatus::Incomplete)
            })
        };
        assert_eq!(run_portfolio(1, vec![strategy(0, 3.0), strategy(1, 1.0)]).unwrap(), SearchStatus::Incomplete);
        schedule.into_inner().unwrap()
    };
    let schedule = record_schedule();
    assert_eq!(schedule, record_schedule());
    assert!((900..=1100).contains(&schedule.iter().sum::<usize>()));
}

#[test]
fn size_limit_removes_only_its_strategy() {
    let strategies = vec![
        Strategy::timed(1.0, |_| Err(Stop::limit("too large"))),
        Strategy::timed(1.0, |_| Ok(SearchStatus::Exhausted)),
    ];
    assert_eq!(run_portfolio(1, strategies).unwrap(), SearchStatus::Exhausted);
}

#[test]
fn failure_cancels_the_portfolio() {
    let strategies = vec![
        Strategy::timed(1.0, loop_until_canceled),
        Strategy::timed(1.0, |_| Err(Error::verification_failed("invalid").into())),
    ];
    assert!(matches!(run_portfolio(1, strategies), Err(Stop::Failed(_))));
}

#[test]
#[should_panic = "scoped thread panicked"]
fn panic_reaches_the_caller() {
    _ = run_portfolio(1, vec![Strategy::timed(1.0, loop_until_canceled), Strategy::timed(1.0, |_| panic!())]);
}
