//! Tables of partial solutions: the restrictions of a Hamilton cycle to a subgraph, as seen from its boundary.
//!
//! The rank-based approach keeps only a basis over GF(2) of the partial solutions with equal boundary degrees: any
//! completion of a discarded one also completes a retained one (Cygan, Kratsch and Nederlof, "Fast Hamiltonicity
//! Checking via Bases of Perfect Matchings", JACM 2018).

use std::collections::hash_map::Entry;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::Stop;
use crate::limits::LimitPoller;

/// Maximum size of the union of two joined boundaries: the number of bits in a [`SlotMask`].
pub(super) const MAX_BOUNDARY_SIZE: usize = 16;

/// A bit set of slots, which are indices into a list of boundary vertices.
pub(super) type SlotMask = u16;

/// Disjoint paths that cover the interior of a subgraph and end on its boundary.
#[derive(Clone, Copy, Default)]
pub(super) struct PartialSolution {
    /// The vertices of degree 1.
    endpoints: SlotMask,
    /// The vertices of degree 2.
    saturated: SlotMask,
    /// For each of `endpoints`, the other endpoint of its path.
    partner: [u8; MAX_BOUNDARY_SIZE],
}

/// The table of a single edge: unused, then used.
pub(super) const EDGE_TABLE: [PartialSolution; 2] = [
    PartialSolution { endpoints: 0, saturated: 0, partner: [0; MAX_BOUNDARY_SIZE] },
    PartialSolution { endpoints: 0b11, saturated: 0, partner: [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0] },
];

fn iter_slots(mut slots: SlotMask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let slot = (slots != 0).then(|| slots.trailing_zeros() as usize);
        slots &= slots.wrapping_sub(1);
        slot
    })
}

/// Returns a function from a slot to its maximum degree in `rows`.
pub(super) fn find_max_degrees(rows: &[PartialSolution]) -> impl Fn(usize) -> u32 + use<> {
    let (endpoints, saturated) =
        rows.iter().fold((0, 0), |(endpoints, saturated), row| (endpoints | row.endpoints, saturated | row.saturated));
    move |slot| if saturated >> slot & 1 == 1 { 2 } else { u32::from(endpoints >> slot & 1) }
}

impl PartialSolution {
    fn degrees(&self) -> (SlotMask, SlotMask) {
        (self.endpoints, self.saturated)
    }

    /// The same partial solution with each slot replaced by `slot_map[slot]`.
    fn remap_slots(&self, slot_map: &[u8]) -> Self {
        let mut row = Self::default();
        for slot in iter_slots(self.endpoints) {
            row.endpoints |= 1 << slot_map[slot];
            row.partner[slot_map[slot] as usize] = slot_map[self.partner[slot] as usize];
        }
        iter_slots(self.saturated).for_each(|slot| row.saturated |= 1 << slot_map[slot]);
        row
    }

    /// The partners after adding the paths of `right`, and the number of cycles that this closes.
    #[inline]
    fn splice_paths(&self, right: &Self) -> ([u8; MAX_BOUNDARY_SIZE], u32) {
        let (mut partner, mut endpoints, mut cycle_count) = (self.partner, self.endpoints, 0);
        for (u, v) in iter_slots(right.endpoints).map(|u| (u, right.partner[u] as usize)).filter(|(u, v)| u < v) {
            let get_far_end = |slot: usize| if endpoints >> slot & 1 == 1 { partner[slot] as usize } else { slot };
            let (x, y) = (get_far_end(u), get_far_end(v));
            cycle_count += u32::from(x == v);
            (partner[x], partner[y]) = (y as u8, x as u8);
            endpoints ^= 1 << u | 1 << v;
        }
        (partner, cycle_count)
    }

    /// The row of the matchings connectivity matrix: a bit for each basis matching that closes a single cycle.
    ///
    /// The endpoints are grouped as {0}, {1, 2}, {3, 4} and so on. The basis contains every perfect matching whose
    /// edges all join consecutive groups.
    fn compute_basis_row(&self) -> u128 {
        let mut endpoints = [0; MAX_BOUNDARY_SIZE];
        iter_slots(self.endpoints).zip(&mut endpoints).for_each(|(slot, endpoint)| *endpoint = slot);
        let pair_count = self.endpoints.count_ones().saturating_sub(2) as usize / 2;
        let closes_one_cycle = |choices: &usize| {
            let (mut partner, mut unmatched) = (self.partner, endpoints[0]);
            (0..pair_count).all(|pair| {
                let choice = choices >> pair & 1;
                let matched = endpoints[2 * pair + 1 + choice];
                let (x, y) = (partner[unmatched], partner[matched]);
                (partner[x as usize], partner[y as usize]) = (y, x);
                unmatched = endpoints[2 * pair + 2 - choice];
                x as usize != matched
            })
        };
        (0..1 << pair_count).filter(closes_one_cycle).fold(0, |bits, choices| bits | 1 << choices)
    }
}

/// The constraints that the rest of the graph puts on a join of two tables. Slots index `vertices`.
pub(super) struct JoinSpec {
    /// The union of both boundaries, starting with the retained vertices.
    pub vertices: Vec<u32>,
    /// The vertices on the boundary of the result.
    pub retained: SlotMask,
    /// The vertices that can have at most one edge outside the result.
    pub needs_degree_one: SlotMask,
    /// The vertices that can have no edge outside the result.
    pub needs_degree_two: SlotMask,
    /// Whether the result contains every vertex of the graph, so that a cycle may close.
    pub spans_graph: bool,
    /// Maximum size of the resulting table.
    pub max_rows: usize,
}

/// The row indices, in the tables of the two children, from which a partial solution was joined.
pub(super) type Backpointer = [u32; 2];

/// The result of joining two tables.
pub(super) enum JoinResult {
    /// The joined table, and the backpointer of each row.
    Table(Vec<PartialSolution>, Vec<Backpointer>),
    /// These two rows form a Hamilton cycle.
    Cycle(Backpointer),
    /// The table exceeds `max_rows`.
    TooLarge,
}

impl JoinSpec {
    /// The table of a subgraph with `boundary`, mapped to the slots of the join, with row indices, sorted by degrees.
    fn align_table(&self, boundary: &[u32], rows: &[PartialSolution]) -> Vec<(PartialSolution, u32)> {
        let find_slot = |vertex| self.vertices.iter().take_while(|&member| member != vertex).count() as u8;
        let slot_map = boundary.iter().map(find_slot).collect_vec();
        let mut aligned = rows.iter().map(|row| row.remap_slots(&slot_map)).zip(0..).collect_vec();
        aligned.sort_unstable_by_key(|(row, _)| row.degrees());
        aligned
    }

    /// Joins two tables, each given as its boundary and its rows.
    pub(super) fn join_tables(
        &self,
        tables: [(&[u32], &[PartialSolution]); 2],
        poller: &mut LimitPoller,
    ) -> Result<JoinResult, Stop> {
        let [lefts, rights] = tables.map(|(boundary, rows)| self.align_table(boundary, rows));
        let has_equal_degrees = |a: &(PartialSolution, u32), b: &(PartialSolution, u32)| a.0.degrees() == b.0.degrees();
        let groups = rights.chunk_by(has_equal_degrees).collect_vec();
        let degrees = groups.iter().map(|group| group[0].0.degrees()).collect_vec();
        let (mut rows, mut backpointers, mut bases) = (Vec::new(), Vec::new(), RowBases::default());
        for lefts in lefts.chunk_by(has_equal_degrees) {
            poller.advance(1 + groups.len() as u64 / 16)?;
            let (left_endpoints, left_saturated) = lefts[0].0.degrees();
            for (rights, &(right_endpoints, right_saturated)) in groups.iter().zip(&degrees) {
                let endpoints = left_endpoints ^ right_endpoints;
                let saturated = left_saturated | right_saturated | (left_endpoints & right_endpoints);
                let oversaturated =
                    (left_saturated & (right_endpoints | right_saturated)) | (right_saturated & left_endpoints);
                let deficient =
                    (self.needs_degree_two & !saturated) | (self.needs_degree_one & !(saturated | endpoints));
                if oversaturated | deficient != 0 {
                    continue;
                }
                poller.advance((lefts.len() * rights.len()) as u64)?;
                for ((left, i), (right, j)) in lefts.iter().cartesian_product(*rights) {
                    let (partner, cycle_count) = left.splice_paths(right);
                    if cycle_count == 1 && self.spans_graph && saturated.count_ones() as usize == self.vertices.len() {
                        return Ok(JoinResult::Cycle([*i, *j]));
                    }
                    let row = PartialSolution { endpoints, saturated: saturated & self.retained, partner };
                    if cycle_count == 0 && bases.insert_if_independent(&row) {
                        rows.push(row);
                        backpointers.push([*i, *j]);
                    }
                }
            }
            if rows.len() > self.max_rows {
                return Ok(JoinResult::TooLarge);
            }
        }
        Ok(JoinResult::Table(rows, backpointers))
    }
}

/// For each assignment of boundary degrees, a basis of the rows inserted so far.
#[derive(Default)]
struct RowBases(FxHashMap<(SlotMask, SlotMask), Vec<u128>>);

impl RowBases {
    /// Adds `row` if it is linearly independent of the basis, and returns whether it was.
    fn insert_if_independent(&mut self, row: &PartialSolution) -> bool {
        let rank = 1 << (row.endpoints.count_ones().saturating_sub(2) / 2);
        let basis = match self.0.entry(row.degrees()) {
            Entry::Occupied(_) if rank == 1 => return false,
            Entry::Vacant(entry) if rank == 1 => return entry.insert(Vec::new()).is_empty(),
            entry => entry.or_default(),
        };
        if basis.len() == rank {
            return false;
        }
        let remainder = basis.iter().fold(row.compute_basis_row(), |bits, &vector| bits.min(bits ^ vector));
        basis.extend(Some(remainder).filter(|&bits| bits != 0));
        remainder != 0
    }
}
