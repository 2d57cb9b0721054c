//! The page that steps through a trace.

use serde_json::{Value as Json, json};

use super::command::TestDirectory;
use super::render_page;

const CONFLICT_EXAMPLE: &str =
    concat!("cnf '", env!("CARGO_MANIFEST_DIR"), "/examples/conflict.cnf' --engine cdcl --decisions=-7,-8,-1");

/// The functions that a probe script can call.
const PRELUDE: &str = r##"
const findAll = (selector) => [...document.querySelectorAll(selector)];
const getTexts = (selector) => findAll(selector).map((element) => element.textContent);
const click = (selector) => findAll(selector)[0].dispatchEvent(new Event("click", { bubbles: true }));
const pressKey = (key) => document.dispatchEvent(new KeyboardEvent("keydown", { key }));
const countQueens = (fill = "") => findAll(`.picture path[d$="Z"][fill^="#${fill}"]`).length;
const getBounds = (element) => element.getBoundingClientRect();
const isInside = (inner, outer) => inner.left >= outer.left && inner.right <= outer.right
    && inner.top >= outer.top && inner.bottom <= outer.bottom;
"##;

/// Opens the page of `arguments` at `fragment`, and returns the value that the JavaScript function body `probe` returns.
fn probe_page(directory: &TestDirectory, arguments: &str, fragment: &str, probe: &str) -> Json {
    directory.run(&format!("trace {arguments} -o trace.html")).assert_exit_code(0);
    let script = format!(
        "<script>{PRELUDE} document.body.textContent = JSON.stringify((() => {{ {probe} }})()).replace(/[<>&]/g, \
         (character) => '\\\\u00' + character.charCodeAt(0).toString(16));</script></body>"
    );
    directory.write("probed.html", directory.read("trace.html").replace("</body>", &script));
    let document = render_page(directory, &format!("probed.html{fragment}"));
    let body = document.split_once("<body>").unwrap().1.split_once("</body>").unwrap().0;
    serde_json::from_str(body).expect("the probe script ran")
}

#[test]
fn buttons_and_keys_step_board_and_tree() {
    let probe = r#"
        for (const action of ["last", "first", "next", "next", "next", "next", "back"]) click(`[data-action=${action}]`);
        pressKey("ArrowRight");
        const classes = findAll("[data-node]").slice(4, 6).map((group) => group.getAttribute("class"));
        return [getTexts(".position, .text"), countQueens(), classes];"#;
    let expected = json!([["step 4 of 31", "try queen in row 1, column 2"], 2, ["path current", "future"]]);
    assert_eq!(probe_page(&TestDirectory::new(), "queens 4", "", probe), expected);
}

#[test]
fn click_on_rejected_node_shows_queen_and_attack() {
    let probe = r##"
        click('[data-node="2"]');
        return [getTexts(".text")[0].split(":")[0], countQueens("d54a00"), findAll('.picture [stroke="#d54a00"]').length];"##;
    let expected = json!(["reject queen in row 1, column 0", 1, 1]);
    assert_eq!(probe_page(&TestDirectory::new(), "queens 4", "", probe), expected);
}

#[test]
fn every_step_renders_and_the_last_has_a_full_board() {
    let probe = r#"
        for (let index = 0; index <= panels[0].lastIndex; index++) panels[0].renderStep(index);
        return [getTexts(".text")[0], countQueens()];"#;
    let directory = TestDirectory::new();
    for engine in ["dpll", "cdcl", "walksat"].into_iter().chain(cfg!(feature = "cadical").then_some("cadical")) {
        let result = probe_page(&directory, &format!("queens 6 --engine {engine}"), "", probe);
        assert_eq!(result, json!(["solution", 6]), "{engine}");
    }
}

#[test]
fn learn_step_shows_trail_formula_and_cut() {
    let probe = r#"
        pressKey("ArrowDown");
        pressKey("ArrowRight");
        const cut = getBounds(findAll(".cut")[0]);
        const conflictSide = findAll(".graph g").filter((vertex) => getBounds(vertex).left > cut.right);
        return [getTexts(".trail .decision"), getTexts(".falsified:not(.learned)"), getTexts(".learned"),
                conflictSide.map((vertex) => vertex.textContent), getTexts(".in-clause")];"#;
    let expected =
        json!([["¬x7", "¬x8", "¬x1"], ["x5 ∨ x6"], ["¬x4 ∨ x7"], ["conflict", "¬x6@3", "¬x5@3"], ["x4@3", "¬x7@1"]]);
    assert_eq!(probe_page(&TestDirectory::new(), CONFLICT_EXAMPLE, "", probe), expected);
}

#[test]
fn two_panels_fit_the_window_side_by_side() {
    let probe = r#"
        const [left, right] = findAll("article").map(getBounds);
        const viewport = { left: 0, top: 0, right: innerWidth, bottom: innerHeight };
        const clipped = findAll("[data-node]").filter((node) => !isInside(getBounds(node), getBounds(node.closest("section"))));
        return [getTexts(".position").map((text) => text.split(" of")[0]), left.right < right.left, clipped.length,
                findAll("section").every((pane) => isInside(getBounds(pane), viewport))];"#;
    let result = probe_page(&TestDirectory::new(), "queens 6 --engines backtrack,cdcl", "#12,30", probe);
    assert_eq!(result, json!([["step 12", "step 30"], true, 0, true]));
}

#[test]
fn vertex_names_are_rendered_as_text() {
    let directory = TestDirectory::new();
    directory.write("g.csv", "from,to\n</script><u>name</u>,<i>&amp;\n");
    let probe = r#"
        pressKey("End");
        return [[".picture", ".trail"].map((pane) => getTexts(pane)[0].includes("<" + "/script><u>name")), findAll("u, i").length];"#;
    assert_eq!(probe_page(&directory, "color g.csv --colors 2 --engine cdcl", "", probe), json!([[true, true], 0]));
}
