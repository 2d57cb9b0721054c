//! The parsers of points, distance matrices, jobs and sudoku tables: the right instance or an error, never another one.

use itertools::Itertools;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use reductio::input::Input;
use reductio::input::options::Options;
use reductio::problems::Listed;
use reductio::problems::schedule::Schedule;
use reductio::problems::sudoku::Sudoku;
use reductio::problems::tsp::Tsp;
use reductio::{Decimal, Settings, Status};

const PUZZLE: &str = "708000300000201000500000000040000026300080000000100090090600004000070500000000000";
const SOLUTION: &str = "728946315934251678516738249147593826369482157852167493293615784481379562675824931";

/// All instances in `input`, or the error message. `columns` is the option of that name, unless it is empty.
fn parse_all<P: Listed>(input: &Input, columns: &str) -> Result<Vec<P>, String> {
    let mut options = P::Options::default();
    if !columns.is_empty() {
        options.set_option("columns", columns).unwrap();
    }
    let instances =
        P::read(input, &options).and_then(|instances| instances.map_ok(|instance| instance.problem).collect());
    instances.map_err(|error| error.to_string())
}

fn parse_text<P: Listed>(text: &str, columns: &str) -> Result<P, String> {
    parse_all(&Input::with_content("test", text), columns).map(|mut instances| instances.remove(0))
}

fn parse_file<P: Listed>(name: &str) -> Result<P, String> {
    let path = format!("{}/tests/data/tables/{name}", env!("CARGO_MANIFEST_DIR"));
    parse_all(&Input::new(path), "").map(|mut instances| instances.remove(0))
}

#[track_caller]
fn assert_error<P>(result: Result<P, String>, expected: &str) {
    let message = result.err().unwrap_or_else(|| panic!("no error, expected {expected:?}"));
    assert!(message.contains(expected), "{message:?} lacks {expected:?}");
}

/// The optimal objective value and solution.
fn optimize<P: Listed>(problem: &P) -> (f64, P::Solution) {
    let outcome = reductio::solve(problem, &Settings { threads: 1, ..Settings::default() }).unwrap();
    assert_eq!(outcome.status, Status::Optimal);
    (
        Decimal::new(outcome.objective.unwrap(), problem.objective_spec().unwrap().scale).to_f64(),
        outcome.solution.unwrap(),
    )
}

fn format_jobs(schedule: &Schedule) -> String {
    let format_job = |(job, &length): (usize, &u64)| {
        let name = schedule.names.get(job).map(|name| format!("{name}=")).unwrap_or_default();
        format!("{name}{}", Decimal::new(length.into(), schedule.scale).normalize())
    };
    schedule.lengths.iter().enumerate().map(format_job).join(" ")
}

fn get_distance(tsp: &Tsp, from: usize, to: usize) -> f64 {
    Decimal::new(tsp.distance(from, to).into(), tsp.scale).to_f64()
}

#[test]
fn tsp_files_give_the_expected_tour() {
    for (name, expected) in [
        ("repeated-city.csv", 236.7488),
        ("distance-matrix.csv", 236.0),
        ("float-weights.tsp", 0.2367488),
        ("points-demand.csv", 40.0),
    ] {
        let (length, _) = optimize(&parse_file::<Tsp>(name).unwrap());
        assert!((length / expected - 1.0).abs() < 1e-6, "{name}: {length}");
    }
    for (name, expected) in [("city-id.csv", "0 2 5 1 3 4"), ("lat-lon.csv", "A B E C F D")] {
        let tsp = parse_file::<Tsp>(name).unwrap();
        assert_eq!(optimize(&tsp).1.iter().map(|&city| &tsp.names[city]).join(" "), expected);
    }
    assert_error(parse_file::<Tsp>("points-edges.csv"), ":1: unsupported edge list");
    assert_error(parse_file::<Tsp>("latin1-points.csv"), ":2: invalid UTF-8");
}

#[test]
fn job_files_give_the_expected_makespan() {
    for (name, expected) in [
        ("float-jobs.txt", 32.661645),
        ("jobs-id-runtime.tsv", 9.0),
        ("jobs-weight-time.csv", 50.0),
        ("jobs-grand-total.csv", 9.0),
        ("job-named-sum.csv", 20.0),
        ("newline.csv", 70.0),
    ] {
        let (makespan, _) = optimize(&parse_file::<Schedule>(name).unwrap());
        assert!((makespan / expected - 1.0).abs() < 1e-6, "{name}: {makespan}");
    }
    assert_error(parse_file::<Schedule>("jobs-first-blank.csv"), ":2: \"B TBD\" has no number");
    assert_error(parse_file::<Schedule>("thousands.csv"), ":2: ambiguous length 1,250");
    assert_error(parse_file::<Schedule>("hash-names.csv"), ":2: \"#101,50\" is either a comment or a row");
}

#[test]
fn sudoku_files_give_the_expected_count() {
    for (name, expected) in [("solution-first.csv", 8u32), ("space-blanks.txt", 1)] {
        let outcome = reductio::count(&parse_file::<Sudoku>(name).unwrap(), None, &Settings::default()).unwrap();
        assert_eq!(outcome.count, Some(expected.into()), "{name}");
    }
    assert_error(parse_file::<Sudoku>("pencilmarks.txt"), ":1: unsupported format: pencil marks");
}

#[test]
fn job_tables_are_parsed() {
    for (text, columns, expected) in [
        ("Processing time\n5\n7", "", "5 7"),
        ("Processing time\n5 8\n7 3", "", "5 8 7 3"),
        ("My jobs\n5\n7,5 1", "", "5 7.5 1"),
        ("length\n2\n5\n7", "", "2 5 7"),
        ("Exported,2024\njob,length\nA,5", "", "A=5"),
        ("Week 3\n\nTask Duration (h)\nwash up 1,5\ndry 4", "", "wash up=1.5 dry=4"),
        ("job,length\nJob 1,5\nJob 2,7", "", "Job 1=5 Job 2=7"),
        (",job,effort\n0,A,5\n1,B,7", "", "A=5 B=7"),
        ("job,length\nA,5\nB,7\n,12", "", "A=5 B=7"),
        ("job,length\n\"#1\",5\n# B,7\nC,1", "", "#1=5 C=1"),
        ("job,length\nA,\"1,250.5\"\nB,\"2,000\"", "", "A=1250.5 B=2000"),
        ("Auftrag;Aufwand\nA;5\nB;7", "auftrag,Aufwand", "A=5 B=7"),
        ("Auftrag;Aufwand\nA;5\nB;7", "2", "5 7"),
        ("101 5\n102 7", "1,2", "101=5 102=7"),
        ("job,length\nA,5\nTotal,9", "job,length", "A=5 Total=9"),
    ] {
        assert_eq!(parse_text(text, columns).map(|jobs| format_jobs(&jobs)).as_deref(), Ok(expected), "{text:?}");
    }
}

#[test]
fn ambiguous_job_tables_are_errors() {
    for (text, expected) in [
        ("1,41\n1,73", ":1: 1,41 is either one length or two"),
        ("2 30\n1 45\n3 10", ":1: column 1 contains either lengths or job numbers"),
        ("104 5\n110 7\n87 4", ":1: column 1 contains either"),
        ("3\n5 7 4", ":1: 3 is either a length or the number of jobs"),
        ("2\n3\n5 7 4", ":2: 3 is either"),
        ("4 2\n5\n7\n4\n1", ":1: 4 is either"),
        ("B,TBD\nC,5", ":1: \"B TBD\" has no number"),
        ("A\nB 5\nC 7", ":1: \"A\" has no number"),
        ("A,5\ntime,\nC,7", ":2: missing length"),
        ("job,time,duration\nA,1,2", ":1: the lengths may be in column time or duration; use columns"),
        ("Job name Duration Priority\nA 5 2", ":2: expected 4 cells, found 3"),
        ("job,weight,effort\nA,1,2", ":1: the lengths may be"),
        ("job,length,qty\nA,1,2", ":1: column qty may repeat jobs"),
        ("job,length\nA,5\nSubtotal,5\nB,2", ":3: \"Subtotal\" is either a job or a total"),
        ("job,length\nA,1,5", ":2: expected 2 cells, found 3"),
        ("Job 1,5\nJob 2,7", ":1: the comma is either"),
        ("Plan for 2024\n\nA 3\nB 4", ":1: the first row is either a title or a job"),
        ("3\n-4", ":2: negative length -4"),
        ("3\nfour", ":2: invalid length \"four\""),
        ("a 1\nb 2 3", ":2: expected a name and a length"),
        ("1e19 0.1", ":1: length 0.1 has more than"),
        ("\n", "no job lengths found"),
    ] {
        assert_error(parse_text::<Schedule>(text, ""), expected);
    }
}

#[test]
fn point_tables_and_matrices_are_parsed() {
    for (text, columns, names) in [
        ("0 0\n3 0\n0 4", "", "1 2 3"),
        ("3\n0 0\n3 0\n\n0 4\n", "", "1 2 3"),
        ("My points\nx,y\r\n0,0\r\n3,0\r\n0,4\r\n", "", "1 2 3"),
        ("Y;X;Name\n0;0,5;A\n0;3,5;B\n4;0,5;C\n;;", "", "A B C"),
        ("# three\n1 0 0,5\n2 3 0,5\n3 0 4,5", "", "1 2 3"),
        ("name x y\nNew York 0 0\nSan José 3 0\nNA 0 4", "", "New York San José NA"),
        ("\"Paris, Texas\",0,0\nB,3,0\nB,0,4", "", "Paris, Texas B B (2)"),
        ("x (km) y (km) demand\n0 0 9\n3 0 5\n0 4 7", "", "1 2 3"),
        ("[(0, 0),\n(3, 0),\n(0, 4)]", "", "1 2 3"),
        (",0,1\n0,0,0\n1,3,0\n2,0,4", "", "0 1 2"),
        ("demand,x,y,z\n9,0,0,0\n5,0,3,0\n7,0,0,4", "", "1 2 3"),
        ("k,a,b,c\n7,9,0,0\n8,5,3,0\n9,1,0,4", "k,b,c", "7 8 9"),
        ("0 0 0\n0 3 0\n0 0 4", ",1,2,3", "1 2 3"),
        ("0 3 4\n3 0 5\n4 5 0", "", "1 2 3"),
        ("3\n0\n3 0\n4 5 0", "", "1 2 3"),
        ("Distances\nkm,A,B,C\nC,4,5,-\nA,-,3,4\nB,3,-,5", "", "A B C"),
        (",A,B,C\nA,,3,4\nB,,,5\nC,,,", "", "A B C"),
        ("A B C\n0 3 4\n3 0 5\n4 5 0", "", "A B C"),
        ("0,1,2\n0,3,4\n3,0,5\n4,5,0", "", "0 1 2"),
    ] {
        let tsp = parse_text::<Tsp>(text, columns).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!(tsp.names.join(" "), names, "{text:?}");
        assert_eq!(
            [(0, 1), (2, 0), (1, 2)].map(|(from, to)| get_distance(&tsp, from, to)),
            [3.0, 4.0, 5.0],
            "{text:?}"
        );
    }
}

#[test]
fn ambiguous_point_tables_are_errors() {
    for (text, expected) in [
        ("7 0 0\n5 1 1", ":1: three numbers are either"),
        ("1 2 10\n2 3 10\n3 1 10", ":1: three numbers are either"),
        ("1 0 0 0\n2 0 10 500\n3 5 5 20", ":1: the fourth number is either"),
        ("0 1 2\n1 0 3\n2 3 0", ":1: the table is either a distance matrix or a list of points"),
        ("0 3 4\n0 0 5\n0 0 0", ":1: one triangle is all zeros"),
        (",A,B,C\nA,0,1,2\nB,1,0,\nC,2,3,0", ":3: missing distance"),
        ("name,x,y,lat,lon\nA,1,2,3,4", ":1: expected one set of headings"),
        ("name,lat,lon\nA,1,2\nB,100,2", ":3: latitude 100"),
        ("name,x,y\nA,1,2\nB,3,4\nTotal,4,6", ":4: the row is either a city or a total"),
        ("A 0 0\nB 1 1\nA 0 0", ":3: duplicate row"),
        ("3\n0 0\n1 1", ":1: 3 cities are declared"),
        ("0 0\n1 1\n1", ":3: missing coordinate"),
        ("", "no cities found"),
    ] {
        assert_error(parse_text::<Tsp>(text, ""), expected);
    }
}

#[test]
fn latitude_and_longitude_give_great_circle_distances() {
    let tsp = parse_text::<Tsp>("stop_lat,stop_lon\n0,179.5\n0,-179.5\n90,0", "").unwrap();
    let kilometers_per_degree = 6371.0088 * std::f64::consts::PI / 180.0;
    assert!((get_distance(&tsp, 0, 1) - kilometers_per_degree).abs() < 1e-6);
    assert!((get_distance(&tsp, 2, 1) - 90.0 * kilometers_per_degree).abs() < 1e-6);
}

#[test]
fn summary_states_format_columns_and_sizes() {
    let input = Input::with_content("test", "job,weight,time\nA,1,2.5\nB,2,3");
    parse_all::<Schedule>(&input, "").unwrap();
    let expected = serde_json::json!({"format": "jobs", "columns": ["job", "time"], "jobs": 2, "decimal_places": 1});
    assert_eq!(serde_json::to_value(input.summary()).unwrap(), expected);
}

fn format_givens(sudoku: &Sudoku) -> String {
    sudoku.givens.iter().join("")
}

#[test]
fn sudoku_line_yields_its_unsolved_grid() {
    for text in
        [format!("{SOLUTION},{PUZZLE}"), format!("{PUZZLE},{SOLUTION}"), format!("0123456789abcdef,\"{PUZZLE}\",20")]
    {
        assert_eq!(format_givens(&parse_text(&text, "").unwrap()), PUZZLE, "{text}");
    }
    assert_error(parse_text::<Sudoku>(&format!("{PUZZLE},{PUZZLE}"), ""), ":1: the line has several puzzles");
    let rows = ["1.3.............", "................"].repeat(8).join(" ");
    assert_eq!(parse_text::<Sudoku>(&rows, "").unwrap().givens.len(), 256);
}

#[test]
fn sudoku_column_is_selected_across_chunks() {
    let text = format!(
        "Title\nnote,easy,hard\n{}",
        format!("\"a,\nb\",{},{PUZZLE}\n", SOLUTION.replace('7', "0")).repeat(2000)
    );
    for column in ["Hard", "3"] {
        let puzzles = parse_all::<Sudoku>(&Input::with_content("test", &text), column).unwrap();
        assert_eq!(puzzles.iter().map(format_givens).collect_vec(), [PUZZLE; 2000]);
    }
    assert_error(parse_all::<Sudoku>(&Input::with_content("test", text + "x,y,z"), "hard"), ":4003: expected a puzzle");
}

#[test]
fn sudoku_grid_may_have_spaces_as_blanks_but_no_labels() {
    let cells = PUZZLE.replace('0', " ").chars().collect_vec();
    let format_grid = |border: &str, padding: &str| {
        let format_box = |cells: &[char]| format!("{padding}{}{padding}", cells.iter().join(padding));
        cells
            .chunks(9)
            .map(|row| format!("{border}{}{border}", row.chunks(3).map(format_box).join("|")).trim_end().to_owned())
            .join("\n")
    };
    for text in [format_grid("|", " "), format_grid("|", ""), format_grid("", " ")] {
        assert_eq!(parse_text(&text, "").map(|sudoku| format_givens(&sudoku)).as_deref(), Ok(PUZZLE), "{text}");
    }
    let rows = PUZZLE.as_bytes().chunks(9).map(|row| row.iter().map(|digit| digit - b'0').join(",")).collect_vec();
    let indexed_rows = rows.iter().enumerate().map(|(index, row)| format!("{index},{row}")).join("\n");
    assert_error(
        parse_text::<Sudoku>(&format!("0,1,2,3,4,5,6,7,8\n{}", rows.join("\n")), ""),
        ":1: this row is either",
    );
    assert_error(parse_text::<Sudoku>(&format!(",0,1,2,3,4,5,6,7,8\n{indexed_rows}"), ""), ":2: expected 9 cells");
    let labeled_rows = rows.iter().zip(1..).map(|(row, label)| format!("{label},{}", row.replace('0', ""))).join("\n");
    assert_error(parse_text::<Sudoku>(&format!(",1,2,3,4,5,6,7,8,9\n{labeled_rows}"), ""), ":1: this row is either");
}

/// One random combination of the ways in which people save a table.
struct Dialect {
    rng: Pcg64Mcg,
    separator: &'static str,
    number_style: usize,
}

impl Dialect {
    fn new(seed: u64) -> Self {
        let mut rng = Pcg64Mcg::seed_from_u64(seed);
        let separator = *[",", ", ", ";", "\t", "|", " ", "   "].choose(&mut rng).unwrap();
        Self { separator, number_style: rng.random_range(0..4), rng }
    }

    fn format_number(&self, value: f64) -> String {
        match self.number_style {
            0 => format!("{value:.18e}"),
            1 => value.to_string().replace('.', ","),
            _ => value.to_string(),
        }
    }

    /// `count` distinct names of one random kind.
    fn make_names(&mut self, count: usize) -> Vec<String> {
        let kind = self.rng.random_range(0..6);
        let format_name = |index: usize| {
            let letter = char::from(b'A' + index as u8);
            [
                index.to_string(),
                (101 + index).to_string(),
                letter.into(),
                format!("San {letter}é"),
                format!("{letter}, \"TX\""),
                format!("Stop {index}"),
            ][kind]
                .clone()
        };
        (0..count).map(format_name).collect()
    }

    /// The text of `rows` below the optional `header`, with a random title, comments, quotes and line ends.
    fn format_table(&mut self, header: Option<Vec<String>>, rows: &[Vec<String>]) -> String {
        let (separator, rng) = (self.separator, &mut self.rng);
        let (quote_all, delimiter) = (rng.random_bool(0.2), separator.chars().next().unwrap());
        let format_cell =
            |cell: &String| match quote_all || cell.contains([delimiter, '"']) || (cell.is_empty() && delimiter == ' ')
            {
                true => format!("\"{}\"", cell.replace('"', "\"\"")),
                false => cell.clone(),
            };
        let mut lines = Vec::new();
        if header.is_some() && rng.random_bool(0.3) {
            lines.push((*["Survey", "Export of 8 January, draft", "Plan for 2024\n"].choose(rng).unwrap()).to_owned());
        }
        for row in header.iter().chain(rows) {
            lines.push(row.iter().map(format_cell).join(separator));
            if rng.random_bool(0.05) {
                lines.push((*["", "# a comment, with \"1 quote", separator].choose(rng).unwrap()).to_owned());
            }
        }
        let text = lines.join("\n").replace('\n', ["\n", "\r\n", "\r"].choose(rng).unwrap());
        if rng.random_bool(0.2) { format!("\u{feff}{text}") } else { text }
    }

    /// As [`Dialect::format_table`] for named `columns`, with the rows shuffled. Under a header, there may be an extra
    /// column, and the columns are shuffled too.
    fn format_columns(&mut self, mut columns: Vec<(&str, Vec<String>)>, has_header: bool) -> String {
        let mut order = (0..columns[0].1.len()).collect_vec();
        order.shuffle(&mut self.rng);
        if has_header {
            let priorities = order.iter().map(|_| self.rng.random_range(0..9).to_string()).collect();
            columns.extend(self.rng.random_bool(0.5).then_some(("priority", priorities)));
            columns.shuffle(&mut self.rng);
        }
        let is_upper_case = self.rng.random();
        let header =
            columns.iter().map(|&(heading, _)| if is_upper_case { heading.to_uppercase() } else { heading.to_owned() });
        let rows = order.iter().map(|&row| columns.iter().map(|(_, cells)| cells[row].clone()).collect()).collect_vec();
        self.format_table(has_header.then(|| header.collect()), &rows)
    }

    /// Multiples of 1 or of 1/4 from a small or a large range.
    fn make_values(&mut self, count: usize) -> Vec<f64> {
        let (range, unit) = (*[5, 2000].choose(&mut self.rng).unwrap(), *[1.0, 0.25].choose(&mut self.rng).unwrap());
        (0..count).map(|_| f64::from(self.rng.random_range(1..range)) * unit).collect()
    }

    fn format_numbers(&self, values: &[f64]) -> Vec<String> {
        values.iter().map(|&value| self.format_number(value)).collect()
    }
}

const ROUND_TRIP_SEEDS: u64 = 1500;

/// The instance in `text`, or `None` for an error, which is allowed only if `may_fail`.
fn parse_variant<P: Listed>(text: &str, may_fail: bool) -> Option<P> {
    parse_text(text, "").inspect_err(|error| assert!(may_fail, "{text:?}: {error}")).ok()
}

#[test]
fn random_job_tables_round_trip() {
    for seed in 0..ROUND_TRIP_SEEDS {
        let mut dialect = Dialect::new(seed);
        let (job_count, has_header) = (dialect.rng.random_range(2..9), dialect.rng.random());
        let (names, lengths) = (dialect.make_names(job_count), dialect.make_values(job_count));
        let text = dialect
            .format_columns(vec![("job", names.clone()), ("duration", dialect.format_numbers(&lengths))], has_header);
        let Some(schedule) = parse_variant::<Schedule>(&text, !has_header) else { continue };
        let actual = schedule.lengths.iter().map(|&length| Decimal::new(length.into(), schedule.scale).to_f64());
        let actual = schedule.names.iter().zip(actual).sorted_by_key(|job| job.0).collect_vec();
        assert_eq!(actual, names.iter().zip(lengths).sorted_by_key(|job| job.0).collect_vec(), "{text:?}");
    }
}

#[track_caller]
fn assert_distances(tsp: &Tsp, names: &[String], get_expected: impl Fn(usize, usize) -> f64, text: &str) {
    assert_eq!(tsp.names.iter().sorted().collect_vec(), names.iter().sorted().collect_vec(), "{text:?}");
    let find_city = |city: usize| tsp.names.iter().position(|name| *name == names[city]).unwrap();
    for (from, to) in (0..names.len()).cartesian_product(0..names.len()).filter(|(from, to)| from != to) {
        assert!((get_distance(tsp, find_city(from), find_city(to)) - get_expected(from, to)).abs() < 1e-4, "{text:?}");
    }
}

#[test]
fn random_point_tables_round_trip() {
    for seed in 0..ROUND_TRIP_SEEDS {
        let mut dialect = Dialect::new(seed);
        let (city_count, has_header) = (dialect.rng.random_range(2..9), dialect.rng.random());
        let (names, x, y) =
            (dialect.make_names(city_count), dialect.make_values(city_count), dialect.make_values(city_count));
        let columns =
            vec![("city", names.clone()), ("x", dialect.format_numbers(&x)), ("y", dialect.format_numbers(&y))];
        let text = dialect.format_columns(columns, has_header);
        let Some(tsp) = parse_variant::<Tsp>(&text, !has_header) else { continue };
        assert_distances(&tsp, &names, |from, to| (x[from] - x[to]).hypot(y[from] - y[to]), &text);
    }
}

#[test]
fn random_matrices_round_trip() {
    for seed in 0..ROUND_TRIP_SEEDS {
        let mut dialect = Dialect::new(seed);
        let (size, is_symmetric, format) = (dialect.rng.random_range(3..8), dialect.rng.random(), seed % 3);
        let values = dialect.make_values(size * size);
        let get_entry = |from: usize, to: usize| match is_symmetric {
            _ if from == to => 0.0,
            true => values[from.min(to) * size + from.max(to)],
            false => values[from * size + to],
        };
        let format_row = |from| (0..size).map(|to| dialect.format_number(get_entry(from, to))).collect_vec();
        let (mut rows, mut names) =
            ((0..size).map(format_row).collect_vec(), (1..=size).map(|city| city.to_string()).collect_vec());
        let text = match format {
            0 => dialect.format_table(None, &rows),
            1 => {
                names = dialect.make_names(size);
                rows.iter_mut().zip(&names).for_each(|(row, name)| row.insert(0, name.clone()));
                rows.shuffle(&mut dialect.rng);
                dialect.format_table(Some([String::new()].into_iter().chain(names.clone()).collect()), &rows)
            }
            _ => format!(
                "TYPE: ATSP\nDIMENSION: {size}\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: FULL_MATRIX\nEDGE_WEIGHT_SECTION\n{}",
                rows.concat().chunks(dialect.rng.random_range(1..20)).map(|words| words.join(" ")).join("\n")
            ),
        };
        let Some(tsp) = parse_variant::<Tsp>(&text, format == 0 && size == 3) else { continue };
        assert_distances(&tsp, &names, get_entry, &text);
    }
}

#[test]
fn random_sudoku_tables_round_trip() {
    for seed in 0..ROUND_TRIP_SEEDS / 5 {
        let mut dialect = Dialect::new(seed);
        let blank = *['.', '0'].choose(&mut dialect.rng).unwrap();
        let mut make_puzzle =
            || SOLUTION.chars().map(|digit| if dialect.rng.random() { digit } else { blank }).collect::<String>();
        let puzzles = [make_puzzle(), make_puzzle(), make_puzzle()];
        let columns = vec![
            ("id", dialect.make_names(3)),
            ("puzzle", puzzles.to_vec()),
            ("solution", vec![SOLUTION.to_owned(); 3]),
        ];
        let has_header = dialect.rng.random();
        let text = dialect.format_columns(columns, has_header);
        let actual = parse_all::<Sudoku>(&Input::with_content("test", &text), "")
            .unwrap_or_else(|error| panic!("{text:?}: {error}"));
        let expected = puzzles.iter().map(|puzzle| puzzle.replace('.', "0")).sorted().collect_vec();
        assert_eq!(actual.iter().map(format_givens).sorted().collect_vec(), expected, "{text:?}");
    }
}
