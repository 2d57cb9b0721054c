//! The built-in graphs and families of graphs.

mod classic;
mod generated;
mod random;
mod usa;
mod voronoi;

use std::ops::RangeInclusive;

use super::builder::check_graph_size;
use crate::Stop;
use crate::input::{BuiltIn, Input};
use generated::GeneratedGraph;

pub(super) const FAMILY_NAMES: [&str; 12] = [
    "usa",
    "map",
    "mcgregor",
    "grid",
    "complete",
    "cycle",
    "path",
    "wheel",
    "petersen",
    "dodecahedron",
    "random",
    "cubic",
];

/// The memory that one Voronoi region needs, in edges.
const REGION_SIZE_IN_EDGES: usize = 40;

pub(super) fn generate_graph(family: &BuiltIn, input: &Input) -> Result<GeneratedGraph, Stop> {
    let name = family.name;
    family.check_parameters(match name {
        "map" => &["seed", "drop"],
        "random" => &["seed", "p", "degree"],
        "cubic" => &["seed"],
        _ => &[],
    })?;
    let check_size = |vertices: usize, edges: usize| check_graph_size(vertices, edges, &input.limits);
    // Parses the number after the colon.
    let parse_size = |min_size: u32, edges_per_vertex: usize| {
        let size: u32 = family.parse_argument(&format!("{name}:20"))?;
        if size < min_size {
            return Err(input.error(format!("the size must be {min_size} or more")));
        }
        check_size(size as usize, edges_per_vertex * size as usize).map(|()| size)
    };
    let parse_parameter =
        |key: &str, default: f64, range: RangeInclusive<f64>| match family.parse_parameter(key, default)? {
            value if range.contains(&value) => Ok(value),
            _ => Err(input.error(format!("{key} must be from {} to {}", range.start(), range.end()))),
        };
    let mut poller = input.limits.new_poller();
    let poll = || poller.tick();

    Ok(match name {
        "usa" | "petersen" | "dodecahedron" if family.has_argument() => {
            return Err(input.error(format!("{name} takes no size parameter")));
        }
        "usa" => usa::generate_usa(),
        "petersen" => classic::generate_generalized_petersen(5),
        "dodecahedron" => classic::generate_generalized_petersen(10),
        "cycle" => classic::generate_cycle(parse_size(3, 1)?),
        "path" => classic::generate_grid(1, parse_size(1, 1)?),
        "wheel" => classic::generate_wheel(parse_size(3, 2)?),
        "grid" => {
            let shape = family.parse_argument::<String>("grid:3x4")?;
            let parse_side = |text: &str| text.parse::<u32>().ok().filter(|&side| side > 0);
            let sides =
                shape.split_once(['x', 'X', '×']).and_then(|(rows, columns)| parse_side(rows).zip(parse_side(columns)));
            let (rows, columns) = sides.ok_or_else(|| input.error("expected a name such as grid:3x4"))?;
            let cell_count = rows as usize * columns as usize;
            check_size(cell_count, cell_count.saturating_mul(2))?;
            classic::generate_grid(rows, columns)
        }
        "complete" => {
            let count = parse_size(1, 0)? as usize;
            check_size(count, count * (count - 1) / 2)?;
            classic::generate_complete(count as u32)
        }
        "mcgregor" => {
            let order = parse_size(3, 0)? as usize;
            check_size(order * (order + 1), 3 * order * (order + 1))?;
            classic::generate_mcgregor(order as u32)
        }
        "map" => voronoi::generate_map(
            parse_size(1, REGION_SIZE_IN_EDGES)?,
            parse_parameter("drop", 0.0, 0.0..=1.0)?,
            &mut family.new_rng()?,
            poll,
        )?,
        "cubic" => match parse_size(4, 3)? {
            count if count % 2 == 0 => random::generate_cubic(count, &mut family.new_rng()?, poll)?,
            _ => return Err(input.error("the vertex count of a cubic graph must be even")),
        },
        _ => {
            let count = parse_size(1, 0)?;
            let max_degree = f64::from(count - 1).max(1.0);
            let p = parse_parameter(
                "p",
                parse_parameter("degree", max_degree / 2.0, 0.0..=max_degree)? / max_degree,
                0.0..=1.0,
            )?;
            check_size(count as usize, (p * f64::from(count) * max_degree / 2.0) as usize)?;
            random::generate_gnp(count, p, &mut family.new_rng()?, poll)?
        }
    })
}
