//! The report of `compare`.

use crate::command::TestDirectory;
use crate::render_page;

/// Appended to a copy of the page, to report the layout that the browser computed.
const PROBE: &str = r#"<script>
const all = selector => [...document.querySelectorAll(selector)];
const box = element => element.getBoundingClientRect();
const within = (inner, outer) => inner.left >= outer.left && inner.right <= outer.right
    && inner.top >= outer.top && inner.bottom <= outer.bottom;
const layout = {
    plots: all('figure').filter(figure => box(figure.querySelector('svg')).height > 100).map(figure => figure.id),
    clipped: all('svg text').filter(text => !within(box(text), box(text.ownerSVGElement))).length,
    solvers: all('#times th').slice(2).map(cell => cell.textContent),
    rows: all('#times tbody tr').length,
    overflows: document.documentElement.scrollWidth > innerWidth,
    foreign: all('[src], [href], img, script').length - 1,
};
document.body.textContent = 'layout ' + JSON.stringify(layout) + ' end';
</script>"#;

#[test]
fn report_renders_plots_and_escapes_names() {
    let directory = TestDirectory::new();
    let engine = "exec:env <img/src=x>=</svg> picosat";
    directory
        .run(&format!("compare queens 2..7 --engines 'backtrack,varisat,{engine}' --html report.html"))
        .assert_exit_code(0);
    directory.write("probed.html", directory.read("report.html") + PROBE);
    let document = render_page(&directory, "probed.html");
    let layout =
        document.rsplit_once("layout ").and_then(|(_, rest)| rest.split_once(" end")).expect("the probe ran").0;
    let layout = layout.replace("&lt;", "<").replace("&gt;", ">");
    let expected = serde_json::json!({
        "plots": ["scaling", "effort", "cactus", "scatter-1", "scatter-2"],
        "clipped": 0,
        "solvers": ["backtrack", "varisat", engine],
        "rows": 6,
        "overflows": false,
        "foreign": 0,
    });
    assert_eq!(serde_json::from_str::<serde_json::Value>(&layout).unwrap(), expected);
}
