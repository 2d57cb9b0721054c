//! Easy instances of unusual shapes, on which a plain search would not finish.

mod command;

use command::{run_json, run_json_with_stdin};
use itertools::Itertools;

/// Far above the time that any of these takes. It turns a cliff into a failure instead of a hang.
const TIMEOUT: &str = "--timeout 100";

#[test]
fn cliques_and_wheels_meet_their_trivial_bounds() {
    for (arguments, expected) in [
        ("color complete:330", 330),
        ("color wheel:30001", 4),
        ("gold wheel:30001", 1),
        ("longest-path complete:600", 599),
    ] {
        let record = run_json(&format!("solve {arguments} {TIMEOUT}"));
        assert_eq!((&record["status"], &record["objective"]), (&"optimal".into(), &expected.into()), "{arguments}");
    }
}

#[test]
fn binary_tree_is_narrow() {
    let tree = (2..4096).map(|vertex| format!("v{} v{vertex} 3\n", vertex / 2)).join("");
    assert_eq!(run_json_with_stdin(&format!("solve longest-path - {TIMEOUT}"), &tree)["objective"], 66);
    // Each pair of vertices has one path.
    assert_eq!(run_json_with_stdin(&format!("count paths - {TIMEOUT}"), &tree)["count"], (4095 * 4095).to_string());
}

#[test]
fn graph_with_three_hubs_is_narrow() {
    let graph = (3..60).cartesian_product(0..3).map(|(leaf, hub)| format!("v{hub} v{leaf}\n")).join("");
    // The hubs have one color in 3 ways, which leaves two for each other vertex, or two colors in 18 ways.
    let expected = 3 * (1_u64 << 57) + 18;
    assert_eq!(run_json_with_stdin(&format!("count gold - {TIMEOUT}"), graph)["count"], expected.to_string());
}
