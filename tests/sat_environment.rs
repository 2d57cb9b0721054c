//! The engines' interaction with the process: environment variables, and the exit codes of external solvers.

use reductio::problems::queens::Queens;
use reductio::{Engine, Settings};

/// Runs itself as a child process for each environment, which a test must not modify in place.
#[test]
#[cfg(feature = "cadical")]
fn cadical_environment_variables_have_no_effect() {
    const CHILD_MARKER: &str = "REDUCTIO_TEST_CHILD";
    if std::env::var_os(CHILD_MARKER).is_some() {
        let settings = Settings { threads: 1, ..Engine::Cadical.into() };
        let _concurrent_instance = reductio::SatSolver::new();
        let outcome = reductio::solve(&Queens::new(20), &settings).unwrap();
        let counted = reductio::count(&Queens::new(6), None, &settings).unwrap();
        return eprintln!("{:?} {:?} {:?} {:?}", outcome.solution, outcome.stats, counted.count, counted.stats);
    }
    let directory = tempfile::tempdir().unwrap();
    let run_child = |variables: &[(&str, &str)]| {
        let mut command = std::process::Command::new(std::env::current_exe().unwrap());
        command.args(["cadical_environment_variables_have_no_effect", "--nocapture"]).current_dir(&directory);
        let output = command.env(CHILD_MARKER, "1").envs(variables.iter().copied()).output().unwrap();
        assert!(output.status.success(), "{variables:?}: {output:?}");
        String::from_utf8(output.stderr).unwrap()
    };
    let expected = run_child(&[]);
    assert!(expected.contains("decisions"), "{expected}");
    for variables in [
        &[("CADICAL_PHASE", "0"), ("CADICAL_LUCKY", "0"), ("CADICAL_SHUFFLE", "1"), ("CADICAL_REVERSE", "1")][..],
        &[("CADICAL_FACTOR", "1"), ("CADICAL_FACTORCHECK", "2"), ("CADICAL_LRAT", "1"), ("CADICAL_ILB", "2")],
        &[("CADICAL_CHECK", "1"), ("CADICAL_CHECKFROZEN", "1"), ("CADICAL_EXTTRACECALLS", "1")],
        &[("CADICAL_LIDRUP_TRACE", "trace"), ("CADICALLIDRUPTRACE", "missing/trace"), ("CADICAL_API_TRACE", "calls")],
    ] {
        assert_eq!(run_child(variables), expected, "{variables:?}");
    }
    assert_eq!(directory.path().read_dir().unwrap().count(), 0);
}

#[test]
#[cfg(unix)]
fn external_exit_codes_must_agree_with_the_output() {
    use reductio::{ErrorKind, Status};
    for (script, expected) in [
        ("echo s INDETERMINATE; exit 15", Ok(Status::Unknown)),
        ("exit 15", Ok(Status::Unknown)),
        ("echo v 1 0; echo s SATISFIABLE; exit 30", Ok(Status::Sat)),
        ("echo s UNSATISFIABLE; exit 20", Ok(Status::Unsat)),
        ("echo s UNSATISFIABLE; exit 15", Err(ErrorKind::ExternalSolver)),
        ("echo s UNSATISFIABLE; exit 30", Err(ErrorKind::ExternalSolver)),
        ("echo s UNSATISFIABLE; exit 16", Err(ErrorKind::ExternalSolver)),
        ("echo v -1 0; echo s SATISFIABLE; exit 30", Err(ErrorKind::VerificationFailed)),
    ] {
        let settings = Settings::from(Engine::Exec(format!("sh -c '{script}'")));
        let outcome = reductio::solve(&Queens::new(1), &settings);
        assert_eq!(outcome.map(|outcome| outcome.status).map_err(|error| error.kind), expected, "{script}");
    }
}
