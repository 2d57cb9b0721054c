//! Moves the outlying parts of a map, such as Alaska and Hawaii, into insets below its main part.

use itertools::{Itertools, iproduct};
use reductio_encodings::graph::UnionFind;
use rustc_hash::FxHashMap;

use crate::graph::geometry::{Outline, Point, ring_segments};
use crate::report::figure::Frame;

/// Regions are in one cluster if they touch neighboring cells of a grid with this many cells along the longer side.
const CLUSTER_GRID_SIZE: f64 = 48.0;
/// Insets are used if the main cluster has this share of the regions, and at most this share of the frame's area.
const MIN_MAIN_REGION_SHARE: f64 = 0.7;
const MAX_MAIN_AREA_SHARE: f64 = 0.6;
const MAX_INSETS: usize = 8;
/// The maximum side of an inset, and its margin, relative to the main part's longer side.
const MAX_INSET_SIDE: f64 = 0.2;
const INSET_MARGIN: f64 = 0.008;
/// The number of columns in which the lower boundary of the map is sampled.
const COLUMN_COUNT: usize = 100;

/// The frame of an inset, and its scale relative to the main part.
#[derive(Clone, Copy, Debug)]
pub(super) struct Inset {
    pub frame: Frame,
    pub scale: f64,
}

pub(super) fn iter_points<'a>(outlines: &'a [Outline], regions: &'a [usize]) -> impl Iterator<Item = Point> + Clone {
    regions.iter().flat_map(|&region| &outlines[region]).flatten().copied()
}

/// Partitions the regions into the main part, which is first, and the insets.
pub(super) fn partition_regions(outlines: &[Outline]) -> Vec<Vec<usize>> {
    let all = (0..outlines.len()).collect_vec();
    let frame = Frame::from_points(iter_points(outlines, &all));
    let cell_size = frame.longer_side() / CLUSTER_GRID_SIZE;
    let (mut clusters, mut region_by_cell) = (UnionFind::new(outlines.len()), FxHashMap::default());
    for &region in &all {
        for point in iter_points(outlines, &[region]) {
            let cell = [0, 1].map(|axis| ((point[axis] - frame.corner[axis]) / cell_size) as i32);
            clusters.union(region, *region_by_cell.entry(cell).or_insert(region));
        }
    }
    for ((&[x, y], &region), dx, dy) in iproduct!(&region_by_cell, -1..=1, -1..=1) {
        region_by_cell.get(&[x + dx, y + dy]).map(|&other| clusters.union(region, other));
    }
    let parts = all.iter().copied().into_group_map_by(|&region| clusters.find_root(region)).into_values();
    let mut parts = parts.sorted_by_key(|part| (std::cmp::Reverse(part.len()), part[0]));
    let mut main = parts.next().unwrap_or_default();
    let main_frame = Frame::from_points(iter_points(outlines, &main));
    let (insets, inner): (Vec<_>, Vec<_>) = parts.partition(|part| {
        let mut points = iter_points(outlines, part).peekable();
        points.peek().is_some() && points.all(|point| !main_frame.contains(point))
    });
    main.extend(inner.concat());
    let get_area = |frame: Frame| frame.size[0] * frame.size[1];
    if insets.len() > MAX_INSETS
        || (main.len() as f64) < MIN_MAIN_REGION_SHARE * all.len() as f64
        || get_area(main_frame) > MAX_MAIN_AREA_SHARE * get_area(frame)
    {
        return vec![all];
    }
    let get_left = |part: &Vec<usize>| Frame::from_points(iter_points(outlines, part)).corner[0];
    [main].into_iter().chain(insets.into_iter().sorted_by(|a, b| get_left(a).total_cmp(&get_left(b)))).collect()
}

/// Scales and moves each of `parts` after the first to the free space below the first, and returns the insets.
pub(super) fn arrange_insets(outlines: &mut [Outline], parts: &[Vec<usize>]) -> Vec<Inset> {
    let [main, outlying @ ..] = parts else { return Vec::new() };
    let main_frame = Frame::from_points(iter_points(outlines, main));
    let (margin, column_width) = (INSET_MARGIN * main_frame.longer_side(), main_frame.size[0] / COLUMN_COUNT as f64);
    let get_column = |x: f64| (((x - main_frame.corner[0]) / column_width) as usize).min(COLUMN_COUNT - 1);
    let mut bottoms = [main_frame.corner[1]; COLUMN_COUNT];
    for (a, b) in main.iter().flat_map(|&region| &outlines[region]).flat_map(|ring| ring_segments(ring)) {
        let columns = &mut bottoms[get_column(a[0].min(b[0]))..=get_column(a[0].max(b[0]))];
        columns.iter_mut().for_each(|bottom| *bottom = bottom.max(a[1].max(b[1])));
    }
    let (mut insets, mut map_bottom) = (Vec::new(), main_frame.far_corner()[1]);
    for part in outlying {
        let source = Frame::from_points(iter_points(outlines, part));
        let scale = (MAX_INSET_SIDE * main_frame.longer_side() / source.longer_side()).min(1.0);
        let size = source.size.map(|side| side * scale + 2.0 * margin);
        let span = (((size[0] + margin) / column_width).ceil() as usize).clamp(1, COLUMN_COUNT);
        let tops = bottoms
            .windows(span)
            .map(|columns| columns.iter().fold(map_bottom - size[1], |top, bottom| top.max(bottom + margin)));
        let (column, top) = tops.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
        let frame = Frame { corner: [main_frame.corner[0] + column as f64 * column_width, top], size };
        map_bottom = map_bottom.max(top + size[1]);
        bottoms[column..column + span].fill(top + size[1]);
        for &region in part {
            for point in outlines[region].iter_mut().flatten() {
                *point = [0, 1].map(|axis| frame.corner[axis] + margin + (point[axis] - source.corner[axis]) * scale);
            }
        }
        insets.push(Inset { frame, scale });
    }
    insets
}
