//! Seeded random maps: the Voronoi cells of random points in a square.

use itertools::Itertools;
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_pcg::Pcg64Mcg;
use spade::{DelaunayTriangulation, HierarchyHintGenerator, Point2, Triangulation};

use super::generated::GeneratedGraph;
use crate::graph::geometry::{Geometry, Point, distance, interpolate};

/// A cell's corner, and the region across the side that starts there.
type Corner = (Point, Option<u32>);

/// A map of `region_count` regions, with the fraction `drop_fraction` of its borders removed. A removed border
/// becomes a gap (a lake), so that the outlines have exactly the edges of the graph.
pub(super) fn generate_map<E>(
    region_count: u32,
    drop_fraction: f64,
    rng: &mut Pcg64Mcg,
    mut poll: impl FnMut() -> Result<(), E>,
) -> Result<GeneratedGraph, E> {
    let mut delaunay = DelaunayTriangulation::<Point2<f64>, (), (), (), HierarchyHintGenerator<f64>>::new();
    while delaunay.num_vertices() < region_count as usize {
        poll()?;
        delaunay
            .insert(Point2::new(rng.random(), rng.random()))
            .expect("the coordinates are 0, or between 2^-53 and 1");
    }
    let sites: Vec<Point> = delaunay.vertices().map(|vertex| vertex.position().into()).collect();

    let mut cells = Vec::new();
    for (vertex, &site) in delaunay.vertices().zip(&sites) {
        poll()?;
        let square = [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(|corner| (corner, None)).to_vec();
        let neighbors = vertex.out_edges().map(|edge| edge.to().index());
        cells.push(neighbors.fold(square, |cell, other| clip_cell(&cell, site, sites[other], other as u32)));
    }

    let get_cell_edges =
        |(v, cell): (u32, &Vec<Corner>)| cell.iter().filter_map(|corner| Some((v, corner.1?))).collect_vec();
    let mut edges = (0..).zip(&cells).flat_map(get_cell_edges).filter(|(u, v)| u < v).sorted().collect_vec();
    edges.shuffle(rng);
    let mut removed_edges = edges.split_off(edges.len() - (drop_fraction * edges.len() as f64).round() as usize);
    removed_edges.sort_unstable();

    let build_outline = |(v, cell): (u32, &Vec<Corner>)| {
        let mut ring = Vec::new();
        for (&(corner, other), &(next, _)) in cell.iter().zip(cell.iter().cycle().skip(1)) {
            ring.push(corner);
            if other.is_some_and(|other| removed_edges.binary_search(&(v.min(other), v.max(other))).is_ok()) {
                let (middle, site) = (interpolate(corner, next, 0.5), sites[v as usize]);
                ring.push(interpolate(middle, site, (0.2 * distance(corner, next) / distance(middle, site)).min(0.4)));
            }
        }
        vec![ring]
    };
    let geometry = Geometry::Regions((0..).zip(&cells).map(build_outline).collect());
    Ok(GeneratedGraph::new(region_count as usize, edges, geometry))
}

/// The part of a convex cell that is nearer to its site than to the other.
fn clip_cell(cell: &[Corner], site: Point, other: Point, other_region: u32) -> Vec<Corner> {
    let middle = interpolate(site, other, 0.5);
    let get_signed_distance = |point: Point| (0..2).map(|i| (point[i] - middle[i]) * (other[i] - site[i])).sum::<f64>();
    let mut clipped = Vec::new();
    for (&(from, neighbor), &(to, _)) in cell.iter().zip(cell.iter().cycle().skip(1)) {
        let (a, b) = (get_signed_distance(from), get_signed_distance(to));
        if a <= 0.0 {
            clipped.push((from, neighbor));
        }
        if (a <= 0.0) != (b <= 0.0) {
            clipped.push((interpolate(from, to, a / (a - b)), if a <= 0.0 { Some(other_region) } else { neighbor }));
        }
    }
    clipped
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;
    use crate::graph::borders::find_exact_borders;

    #[test]
    fn outlines_have_the_generated_borders() {
        for region_count in 1..30 {
            let poll = || Ok::<(), ()>(());
            let generated =
                generate_map(region_count, 0.1, &mut Pcg64Mcg::seed_from_u64(region_count.into()), poll).unwrap();
            let Geometry::Regions(outlines) = &generated.geometry else { panic!("a map has outlines") };
            assert_eq!(find_exact_borders(outlines), generated.edges.iter().copied().sorted().collect_vec());
        }
    }
}
