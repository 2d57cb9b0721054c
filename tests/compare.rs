//! The verb `compare`, as a user runs it.

mod command;

use command::{TestDirectory, run, run_with_stdin};
use serde_json::Value as Json;

/// One field of every record, separated by spaces.
fn join_field(records: &[Json], field: &str) -> String {
    let format_field = |record: &Json| record[field].as_str().map_or_else(|| record[field].to_string(), str::to_owned);
    records.iter().map(format_field).collect::<Vec<_>>().join(" ")
}

fn run_compare(line: &str) -> Vec<Json> {
    run(&format!("compare {line} --timeout 60 --json")).assert_exit_code(0).parse_records()
}

#[test]
fn runs_each_engine_on_each_input() {
    let records = run_compare("queens 3..4 6 4 --engines backtrack,varisat");
    assert_eq!(join_field(&records, "instance"), "3 3 4 4 6 6");
    assert_eq!(join_field(&records, "engine"), "backtrack varisat backtrack varisat backtrack varisat");
    assert_eq!(join_field(&records, "status"), "unsat unsat sat sat sat sat");
    assert!(records[2]["stats"]["nodes"].is_u64() && records[3]["stats"]["clauses"] == 84);
    assert!(records[3]["seconds"]["encode"].as_f64() > Some(0.0));
    assert!(!cfg!(target_os = "linux") || records[0]["peak_bytes"].as_u64() > Some(100_000));
}

#[test]
fn default_engines_give_a_verdict() {
    let text = run("compare queens 6").assert_exit_code(0).stdout;
    for expected in ["backtrack", "dpll", "varisat", "walksat", "PAR-2", "No answers disagree."] {
        assert!(text.contains(expected), "{expected} is not in {text}");
    }
    let optimizing =
        run_with_stdin("compare wcnf - --json", "h 1 2 0\n3 -1 0\n5 -2 0\n").assert_exit_code(0).parse_records();
    assert!(optimizing.iter().all(|record| record["objective"] == 3 && record["solver"] != "walksat"));
}

#[test]
fn forwards_problem_options_and_counts() {
    assert_eq!(join_field(&run_compare("queens 8 --count --place 0,0 --engines backtrack,varisat"), "count"), "4 4");
    let limited = run_compare("queens 8 --count --limit 5 --engine backtrack");
    assert_eq!((join_field(&limited, "count"), join_field(&limited, "status")), ("5".into(), "partial".into()));
}

#[test]
fn sweeps_families_seeds_and_repeats() {
    let records = run_compare("cnf ksat:10,ratio=1..1.5..0.5 --engines varisat --seeds 3..4 --repeats 2");
    assert_eq!(join_field(&records, "seed"), "3 3 4 4 3 3 4 4");
    assert_eq!(join_field(&records, "repeat"), "1 2 1 2 1 2 1 2");
    assert_eq!((&records[0]["stats"]["clauses"], &records[7]["stats"]["clauses"]), (&10.into(), &15.into()));
}

#[test]
fn varies_formula_options_only_for_sat_engines() {
    let records = run_compare("queens 9 --engines backtrack,varisat --encodings direct --vary amo=pairwise,sequential");
    assert_eq!(join_field(&records, "solver"), "backtrack varisat amo=pairwise varisat amo=sequential");
    assert!(records[1]["stats"]["variables"] == 81 && records[2]["stats"]["variables"].as_u64() > Some(81));
}

#[test]
fn varies_engine_options_only_for_engines_that_use_them() {
    let records = run_compare("cnf ordering:6 --engines dpll,cdcl --vary learning=off,on --inprocessing off");
    assert_eq!(join_field(&records, "solver"), "dpll cdcl learning=off cdcl learning=on");
    assert!(records[1]["stats"]["conflicts"].as_u64() > records[2]["stats"]["conflicts"].as_u64());
    assert_eq!(join_field(&run_compare("queens 4 --vary restarts=off,on"), "engine"), "cdcl cdcl");
}

#[test]
fn aliases_name_solvers_with_their_own_options() {
    let records = run_compare("queens 9 --engines 'plain=dpll,counter=dpll --amo sequential'");
    assert_eq!(
        (join_field(&records, "solver"), join_field(&records, "engine")),
        ("plain counter".into(), "dpll dpll".into())
    );
    assert!(records[0]["stats"]["variables"] == 81 && records[1]["stats"]["variables"].as_u64() > Some(81));
}

#[cfg(unix)]
#[test]
fn jobs_overlap_and_external_solver_receives_the_seed() {
    let directory = TestDirectory::new();
    // Each run ends only after all three have started.
    directory.write("solver", "touch $1; until [ -e 1 -a -e 2 -a -e 3 ]; do sleep 0.01; done; echo s UNSATISFIABLE");
    let line = "compare queens 3 --engines 'script=exec:sh solver {seed}' --seeds 1..3 --jobs 3 --timeout 60 --json";
    let records = directory.run(line).assert_exit_code(0).parse_records();
    assert_eq!(
        (join_field(&records, "seed"), join_field(&records, "status")),
        ("1 2 3".into(), "unsat unsat unsat".into())
    );
}

#[test]
fn tables_fit_the_terminal_without_losing_a_column() {
    let arguments = ["compare", "cnf", "ksat:10,ratio=1..2,seed=12345678", "--timeout=60", "--engines"];
    for width in [40, 80] {
        let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_reductio"));
        command.args(arguments).arg("backtrack,dpll,cdcl,varisat,lookahead").env("COLUMNS", width.to_string());
        let text = String::from_utf8(command.unwrap().stdout).unwrap();
        assert!(text.lines().all(|line| line.chars().count() <= width), "{text}");
        assert!(["lookahead", "PAR-2", "conflicts", "nodes"].iter().all(|header| text.contains(header)), "{text}");
    }
}

#[test]
fn skips_larger_sizes_after_timeout() {
    let line = "compare queens 40..42 --count --engines backtrack --timeout 0.05 --json";
    assert_eq!(join_field(&run(line).assert_exit_code(0).parse_records(), "status"), "unknown skipped skipped");
    let records = run(&format!("{line} --jobs 3")).assert_exit_code(0).parse_records();
    assert_eq!(join_field(&records, "status"), "unknown skipped skipped");
    assert_eq!(
        join_field(&run(&format!("{line} --no-skip")).assert_exit_code(0).parse_records(), "status"),
        "unknown unknown unknown"
    );
}

#[test]
fn local_search_on_unsat_instance_neither_disagrees_nor_is_skipped() {
    let records =
        run("compare queens 3..4 --engines walksat,backtrack --timeout 1 --json").assert_exit_code(0).parse_records();
    assert_eq!(join_field(&records, "status"), "unknown unsat sat sat");
}

#[test]
fn malformed_file_in_directory_is_recorded_as_error() {
    let directory = TestDirectory::new();
    std::fs::create_dir(directory.path("in")).unwrap();
    directory.write("in/a.cnf", "p cnf 1 1\nx 0\n").write("in/b.cnf", "p cnf 1 1\n1 0\n").write("in/README", "text");
    let records = directory.run("compare cnf in --engines varisat --json").assert_error(1, "a.cnf:2").parse_records();
    assert_eq!(join_field(&records, "status"), "error sat");
    assert_eq!(directory.run("compare cnf in/a.cnf").assert_error(1, "a.cnf:2").stdout, "");
}

#[test]
fn each_instance_of_a_list_is_a_row() {
    let list = "1...............\n11..............\n.2..............\n";
    let all = run_with_stdin("compare sudoku - --engines varisat --json", list).assert_exit_code(0).parse_records();
    assert_eq!(
        (join_field(&all, "instance"), join_field(&all, "status")),
        ("-#1 -#2 -#3".into(), "sat unsat sat".into())
    );
    assert_eq!(
        run_with_stdin("compare sudoku - --engine dpll --json --first 2", list)
            .assert_error(0, "first 2")
            .parse_records()
            .len(),
        2
    );
}

#[test]
fn usage_errors_precede_any_run() {
    for (options, expected) in [
        ("9..4", "must not exceed"),
        ("4 --engines varisatt", "did you mean"),
        ("4 --engines dpll,walksat --count", "cannot count"),
        ("4 --encodings pairwise", "--vary amo"),
        ("4 --vary amo=none", "possible values"),
        ("4 --vary seed=1,2", "no option to vary"),
        ("4 --seeds 3..1", "--seeds"),
        ("4 --resume", "--csv"),
        ("4 --json --csv -", "two outputs"),
        ("4..6 --x-axis ratio", "x axis"),
        ("4 --engines a=dpll,a=cdcl", "its own alias"),
        ("4 --engines 'cdcl --seed 1'", "for one solver"),
        ("4 --engines 'cdcl --learning maybe'", "possible values"),
        ("4 --engines dpll --vary learning=off,on", "no effect"),
        ("4 --shard 1/2", "complete searches"),
    ] {
        assert_eq!(run(&format!("compare queens {options}")).assert_error(2, expected).stdout, "");
    }
}

#[test]
fn resumes_without_repeating_a_run() {
    for (file, option) in [("runs.csv", "--csv runs.csv --resume"), ("runs.jsonl", "--resume runs.jsonl")] {
        let directory = TestDirectory::new();
        let line = format!("compare queens 4..6 --engines backtrack,varisat --json {option}");
        let first = directory.run(&line).assert_exit_code(0).parse_records();
        let complete = directory.read(file);
        let kept: String = complete.split_inclusive('\n').take(complete.lines().count() - 3).collect();
        directory.write(file, &complete[..kept.len() + 20]);

        let second = directory.run(&line).assert_exit_code(0).parse_records();
        let is_same_run = |(a, b): (&Json, &Json)| a["seconds"] == b["seconds"];
        assert_eq!(
            first.iter().zip(&second).map(is_same_run).collect::<Vec<_>>(),
            [true, true, true, false, false, false]
        );
        let resumed = directory.read(file);
        assert!(resumed.starts_with(&kept) && resumed.lines().count() == complete.lines().count());

        directory.run(&format!("{line} --timeout 9")).assert_error(2, "another campaign");
        assert_eq!(directory.read(file), resumed);
    }
}

#[test]
fn names_are_escaped_in_every_report() {
    let (directory, name) = (TestDirectory::new(), "=1+<b>|x.cnf");
    directory.write(name, "p cnf 1 1\n1 0\n");
    let reports = "--csv r.csv --markdown r.md --html r.html --plots plots";
    directory.run(&format!("compare cnf '{name}' --engines backtrack,varisat {reports}")).assert_exit_code(0);
    assert!(directory.read("r.csv").contains("\ncnf,'=1+<b>|x.cnf,backtrack,"));
    assert!(directory.read("r.md").contains(r"| =1+\<b\>\|x.cnf | sat |"));
    assert!(directory.read("r.html").contains("=1+&lt;b&gt;|x.cnf") && !directory.read("r.html").contains("<b>"));
    assert!(directory.read("plots/cactus.svg").starts_with("<svg"));
    directory.write("input", "p cnf 1 1\n1 0\n").run("compare cnf input --csv input").assert_error(2, "also an input");
}

#[cfg(unix)]
#[test]
fn wrong_result_exits_with_4_and_crash_is_recorded() {
    let directory = TestDirectory::new();
    directory
        .write("false_unsat", "echo s UNSATISFIABLE; exit 20")
        .write("wrong", "echo v 1 2 0")
        .write("crash", "kill -9 $PPID");
    let run_solver =
        |script| directory.run(&format!("compare queens 4 5 --engines 'exec:sh {script},backtrack' --json"));
    run_solver("false_unsat")
        .assert_error(4, "engines disagree on 4: exec:sh false_unsat reports unsat, but backtrack reports sat");
    assert_eq!(
        join_field(&run_solver("wrong").assert_error(4, "wrong model").parse_records(), "status"),
        "error sat error sat"
    );
    assert_eq!(
        join_field(&run_solver("crash").assert_error(1, "crashed").parse_records(), "status"),
        "error sat error sat"
    );
}

mod library {
    use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
    use std::time::Duration;

    use itertools::Itertools;
    use reductio::compare::{Abort, Campaign, Comparison, Measurement, PlotOptions, Trial};
    use reductio::problems::queens::Queens;
    use reductio::{Engine, Limits, Status};

    /// Runs `campaign` with simulated times in seconds, where `None` is a timeout.
    fn simulate(campaign: &Campaign, mut get_time: impl FnMut(&Trial) -> Option<f64>) -> Comparison<'_> {
        campaign.run_with(&[], |trial| Ok(build_measurement(campaign, trial, get_time(trial))), |_, _| Ok(())).0
    }

    fn build_measurement(campaign: &Campaign, trial: &Trial, time: Option<f64>) -> Measurement {
        let mut result = trial.build_aborted(Abort::Skipped, "").result;
        result.status = if time.is_some() { Status::Sat } else { Status::Unknown };
        result.seconds.total = time.unwrap_or(campaign.timeout.as_secs_f64());
        result.seconds.solve = result.seconds.total;
        result.into()
    }

    /// The name of each chart, and the labels of the first that are not numbers.
    fn list_chart_labels(comparison: &Comparison) -> (String, String) {
        let charts = comparison.build_charts();
        let labels = charts[0].svg.lines().filter(|line| line.starts_with(char::is_alphabetic));
        (charts.iter().map(|chart| &chart.name).join(" "), labels.format("|").to_string())
    }

    #[test]
    fn medians_cover_the_same_runs_and_virtual_best_combines_solvers() {
        let campaign =
            Campaign::new("p", &["1", "2", "3", "4"], [Engine::Dpll, Engine::Cdcl, Engine::Walksat]).unwrap();
        let comparison = simulate(&campaign, |trial| match (&*trial.solver.name, &*trial.instance.input) {
            ("dpll", "1") => Some(0.2),
            ("dpll", "4") => Some(0.3),
            ("cdcl", "1") => Some(0.1),
            ("cdcl", "2" | "3") => Some(1.0),
            _ => None,
        });
        let table = comparison.build_summary_table();
        assert_eq!(table.header, ["solver", "solved", "PAR-2", "fastest", "solve"]);
        let columns = [0, 1, 4].map(|column| table.rows.iter().map(|row| &row[column]).join("|"));
        assert_eq!(columns, ["cdcl|dpll|walksat|virtual best", "3/4|2/4|0/4|4/4", "100 ms|200 ms||"]);
        assert!(table.rows[3][2] == "600 ms" && table.title.contains("the 1 run"));
    }

    #[test]
    fn two_ranges_give_one_figure_with_a_curve_for_each_value() {
        let axes = "Time to solve cnf ksat|median time (s)|ratio (clauses per variable)|timeout";
        let expected = ("scaling cactus".to_owned(), format!("{axes}|dpll N=50|dpll N=100"));
        for inputs in [&["ksat:50..100..50,ratio=3..5,seed=1..9"][..], &["ksat:50,ratio=3..5", "ksat:100,ratio=4..6"]] {
            let campaign = Campaign::new("cnf", inputs, [Engine::Dpll]).unwrap();
            assert_eq!(list_chart_labels(&simulate(&campaign, |_| Some(1.0))), expected);
        }
    }

    #[test]
    fn plot_options_apply_and_timeouts_have_a_legend_entry() {
        let [title, x_axis, x_label] = ["Title", "size", "n"].map(|text| Some(text.to_owned()));
        let plot_options = PlotOptions { title, x_axis, x_label, is_x_logarithmic: true };
        let campaign = Campaign { plot_options, ..Campaign::new("cnf", &["k:0..2,r=1..4"], [Engine::Dpll]).unwrap() };
        let comparison = simulate(&campaign, |trial| (trial.instance.input != "k:2,r=4").then_some(1.0));
        let expected = "Title|median time (s)|n|timeout|dpll r=1|dpll r=2|dpll r=3|dpll r=4|timeout";
        assert_eq!(list_chart_labels(&comparison).1, expected);
    }

    #[test]
    fn records_do_not_depend_on_the_job_count() {
        for seed in 0..40 {
            let campaign = Campaign::new("p", &["k:1..5,seed=1..2"], [Engine::Dpll, Engine::Cdcl]).unwrap();
            let campaign = Campaign { job_count: 1 + seed % 7, seeds: vec![3, 4], ..campaign };
            let get_time = |trial: &Trial| {
                let key = (seed, &trial.instance.input, &trial.solver.name, trial.seed);
                BuildHasherDefault::<DefaultHasher>::new().hash_one(key).is_multiple_of(3).then_some(1.0)
            };
            let expected = simulate(&campaign, get_time).records().cloned().collect_vec();
            let measure = |trial: &Trial, _: &Limits| Ok(build_measurement(&campaign, trial, get_time(trial)));
            let (comparison, result) =
                campaign.run_concurrently(&expected[..seed], &Limits::default(), measure, |_, _| Ok(()));
            assert!(result.is_ok() && comparison.records().eq(&expected), "seed {seed}");
        }
    }

    #[test]
    fn par2_counts_timeouts_and_skipped_runs_as_twice_the_timeout() {
        let campaign = Campaign::new("p", &["1..4"], [Engine::Dpll, Engine::Varisat]).unwrap();
        let campaign = Campaign { timeout: Duration::from_secs(10), ..campaign };
        let comparison = simulate(&campaign, |trial| match (&*trial.solver.name, &*trial.instance.input) {
            ("varisat", _) => Some(3.0),
            (_, "3") => None,
            _ => Some(1.0),
        });
        let scores = comparison.rank_solvers().into_iter();
        let scores: Vec<_> =
            scores.map(|score| (score.solver_index, score.solved_count, score.par2, score.fastest_count)).collect();
        assert_eq!(scores, [(1, 4, 3.0, 2), (0, 2, 10.5, 2)]);
        assert!(comparison.verdict().starts_with("varisat wins, with 4 of 4 solved and a PAR-2 3.5 times better"));
        assert_eq!(comparison.build_time_table().rows[3], ["4", "sat", "skipped", "★ 3.00 s"]);
    }

    #[test]
    fn one_solved_instance_of_a_size_prevents_skipping() {
        let campaign = Campaign::new("p", &["k:1..3,seed=1..2"], [Engine::Dpll]).unwrap();
        let comparison = simulate(&campaign, |trial| (trial.instance.input == "k:1,seed=2").then_some(1.0));
        let cells: Vec<_> = comparison.build_time_table().rows.into_iter().map(|mut row| row.remove(2)).collect();
        assert_eq!(cells, ["timeout", "1.00 s", "timeout", "timeout", "skipped", "skipped"]);
    }

    #[test]
    fn repeats_report_median_and_spread() {
        let campaign = Campaign { repeats: 3, ..Campaign::new("p", &["x"], [Engine::Dpll]).unwrap() };
        let mut times = [0.9, 0.1, 0.2].into_iter();
        assert_eq!(simulate(&campaign, |_| times.next()).build_time_table().rows[0][2], "200 ms ± 200%");
    }

    #[test]
    fn panic_in_process_is_recorded_as_failure() {
        let campaign = Campaign::new("queens", &["four", "4"], [Engine::Backtrack]).unwrap();
        let comparison = campaign.run(|input| Ok(Queens::new(input.parse().unwrap())));
        let results: Vec<_> = comparison.solver_measurements(0).map(|run| (run.abort, run.result.status)).collect();
        assert_eq!(results, [(Some(Abort::Failed), Status::Unknown), (None, Status::Sat)]);
    }
}
