//! Local search on the lower bound.
//!
//! A *core cluster* is a set of regions with the cores that prove a lower bound on its gold. Clusters are disjoint, so
//! their bounds add up. Each move removes the clusters of one window and proves a bound for the window again. Keeping
//! the stronger proof, or on a tie the more compact one, frees regions for new clusters. A search of the whole map that
//! starts from these cores has few large ones left to find.

use itertools::Itertools;
use rand::{Rng, RngExt};
use reductio_encodings::graph::{Bfs, UnionFind};
use reductio_encodings::problems::gold::Gold;
use rustc_hash::FxHashMap;

use super::window::{Window, find_nearest};
use crate::Stop;
use crate::portfolio::SearchContext;
use crate::search::core_guided::SoftLiteralId;

/// The conflict limit for each core of a rebuilt window.
const REBUILD_CONFLICT_LIMIT: u32 = 1000;
/// A cluster is included in a move if at least this fraction of its regions is in the window.
const MIN_OVERLAP: f64 = 0.6;
/// The tie-breaking cost of a cluster is its size to this power, so two small clusters are better than one large.
const SIZE_EXPONENT: f64 = 1.2;

/// A local search move on the clusters of a window.
#[derive(Clone, Copy)]
pub(super) enum Move {
    /// Discards their cores, and starts from a new wheel packing.
    Rebuild,
    /// Keeps their cores, and adds those that take at most `conflict_limit` conflicts.
    Merge { conflict_limit: u32 },
}

#[derive(Clone, Default)]
struct CoreCluster {
    regions: Vec<usize>,
    /// Each core proves one gold region. Regions have their indices in the map, and sums their indices in this list.
    cores: Vec<Vec<SoftLiteralId>>,
}

/// Disjoint core clusters of a map.
#[derive(Clone)]
pub(super) struct CoreClusters<'a> {
    map: &'a Gold,
    /// The clusters, keyed by their first region.
    clusters: FxHashMap<usize, CoreCluster>,
    owners: Vec<Option<usize>>,
    lower_bound: usize,
    bfs: Bfs,
}

impl<'a> CoreClusters<'a> {
    /// Creates the clusters of `cores`, which are in the local indices of `window`.
    pub(super) fn new(map: &'a Gold, window: &Window, cores: &[Vec<SoftLiteralId>]) -> Self {
        let mut clusters = Self {
            map,
            clusters: FxHashMap::default(),
            owners: vec![None; map.graph.len()],
            lower_bound: 0,
            bfs: Bfs::new(map.graph.len()),
        };
        group_cores(window, cores).into_iter().for_each(|cluster| clusters.insert(cluster));
        clusters
    }

    /// The lower bound on the number of gold regions.
    pub(super) fn lower_bound(&self) -> usize {
        self.lower_bound
    }

    /// Returns the cores of the clusters in `window`, in its local indices. No cluster may cross its boundary.
    pub(super) fn collect_cores(&self, window: &Window) -> Vec<Vec<SoftLiteralId>> {
        let local_indices: FxHashMap<usize, usize> = window.regions.iter().copied().zip(0..).collect();
        let mut cores = Vec::new();
        for cluster in window.regions.iter().filter_map(|region| self.clusters.get(region)) {
            let first = cores.len();
            cores.extend(
                cluster.cores.iter().map(|core| reindex_core(core, |region| local_indices[&region], |sum| first + sum)),
            );
        }
        cores
    }

    /// Applies `kind` to a random window of about `size` regions, and keeps the result unless it is worse.
    pub(super) fn apply_move(
        &mut self,
        size: usize,
        kind: Move,
        rng: &mut impl Rng,
        context: &SearchContext<Vec<usize>>,
    ) -> Result<(), Stop> {
        let nearest = find_nearest(&self.map.graph, rng.random_range(0..self.owners.len()), size, &mut self.bfs);
        let overlaps = nearest.iter().filter_map(|&region| self.owners[region]).sorted_unstable().dedup_with_count();
        let old = overlaps
            .filter(|(overlap, key)| *overlap as f64 >= MIN_OVERLAP * self.clusters[key].regions.len() as f64)
            .map(|(_, key)| key)
            .collect_vec();
        let available =
            nearest.iter().copied().filter(|&region| self.owners[region].is_none_or(|key| old.contains(&key)));
        let interior = available.chain(old.iter().flat_map(|key| self.clusters[key].regions.iter().copied())).unique();
        let window = Window::new(self.map, &interior.collect_vec(), |_| false);
        let (initial_cores, conflict_limit) = match kind {
            Move::Rebuild => (window.pack_wheels(rng, &context.limits)?, REBUILD_CONFLICT_LIMIT),
            Move::Merge { conflict_limit } => (self.collect_cores(&window), conflict_limit),
        };
        let new = window.with_solver(initial_cores, context, |solver| {
            solver.optimize(conflict_limit).map(|_| group_cores(&window, solver.cores.history()))
        })?;

        if score_clusters(new.iter()) >= score_clusters(old.iter().map(|key| &self.clusters[key])) {
            for cluster in old.iter().filter_map(|key| self.clusters.remove(key)) {
                cluster.regions.iter().for_each(|&region| self.owners[region] = None);
                self.lower_bound -= cluster.cores.len();
            }
            new.into_iter().for_each(|cluster| self.insert(cluster));
        }
        Ok(())
    }

    fn insert(&mut self, cluster: CoreCluster) {
        let key = cluster.regions[0];
        for &region in &cluster.regions {
            assert!(self.owners[region].replace(key).is_none(), "clusters are disjoint");
        }
        self.lower_bound += cluster.cores.len();
        self.clusters.insert(key, cluster);
    }
}

/// Scores clusters by their lower bound, and then by compactness. Higher is better.
fn score_clusters<'a>(clusters: impl Iterator<Item = &'a CoreCluster>) -> (usize, f64) {
    clusters.fold((0, 0.0), |(gold, compactness), cluster| {
        (gold + cluster.cores.len(), compactness - (cluster.regions.len() as f64).powf(SIZE_EXPONENT))
    })
}

/// Groups the cores of `window` into clusters. A core is in the cluster of every sum that it contains.
fn group_cores(window: &Window, cores: &[Vec<SoftLiteralId>]) -> Vec<CoreCluster> {
    // The root of each set is its latest core.
    let mut sets = UnionFind::new(cores.len());
    for (core, members) in cores.iter().enumerate() {
        for member in members {
            if let SoftLiteralId::TotalizerOutput { core_index, .. } = *member {
                sets.union(core, core_index);
            }
        }
    }
    let (mut clusters, mut local_indices) = (cores.iter().map(|_| CoreCluster::default()).collect_vec(), Vec::new());
    for (core, members) in cores.iter().enumerate() {
        let cluster = &mut clusters[sets.find_root(core)];
        let members = reindex_core(members, |index| window.regions[index], |sum| local_indices[sum]);
        cluster.regions.extend(members.iter().filter_map(|member| match *member {
            SoftLiteralId::Term(region) => Some(region),
            SoftLiteralId::TotalizerOutput { .. } => None,
        }));
        local_indices.push(cluster.cores.len());
        cluster.cores.push(members);
    }
    clusters.retain(|cluster| !cluster.cores.is_empty());
    clusters
}

fn reindex_core(
    core: &[SoftLiteralId],
    region: impl Fn(usize) -> usize,
    sum: impl Fn(usize) -> usize,
) -> Vec<SoftLiteralId> {
    let rename = |member: &SoftLiteralId| match *member {
        SoftLiteralId::Term(old) => SoftLiteralId::Term(region(old)),
        SoftLiteralId::TotalizerOutput { core_index: old, count } => {
            SoftLiteralId::TotalizerOutput { core_index: sum(old), count }
        }
    };
    core.iter().map(rename).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::portfolio::Incumbent;
    use crate::problems::Listed;
    use crate::problems::gold::Gold;
    use crate::{Engine, Limits, Settings, Task, Value};

    /// Tests the moves directly, because a real search applies them only to maps too large for the plain encoding.
    #[test]
    fn cluster_bounds_lead_to_the_optimum_of_the_plain_encoding() -> Result<(), Stop> {
        for seed in 0..300 {
            let drop = [0.0, 0.05, 0.2][seed % 3];
            let gold = Gold::open(&format!("map:{},seed={seed},drop={drop}", 20 + seed / 5), &Default::default())?;
            let (map, settings, incumbent) = (&gold.instance, Settings::from(Engine::Varisat), Incumbent::default());
            let optimum = crate::solve(&gold, &settings)?.objective;

            let context = SearchContext::new(&gold, Task::Solve, &settings, &Limits::default(), &incumbent);
            let whole_map = Window::new(map, &(0..map.graph.len()).rev().collect_vec(), |_| false);
            let (mut clusters, mut rng) = (CoreClusters::new(map, &whole_map, &[]), context.new_rng(seed as u64));
            for size in (10..50).step_by(5) {
                clusters.apply_move(
                    size,
                    if size % 15 == 0 { Move::Merge { conflict_limit: REBUILD_CONFLICT_LIMIT } } else { Move::Rebuild },
                    &mut rng,
                    &context,
                )?;
                assert!(Some(clusters.lower_bound() as Value) <= optimum, "seed {seed}");
            }
            let proved = whole_map.with_solver(clusters.collect_cores(&whole_map), &context, |solver| {
                Ok(solver.optimize(u32::MAX)?.map(|_| solver.cores.lower_bound()))
            })?;
            assert_eq!(proved, optimum, "seed {seed}");
        }
        Ok(())
    }
}
