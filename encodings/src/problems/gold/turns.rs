//! Redundant clauses that are invariant under permutations of the plain colors.
//!
//! A clause learned on red, white and blue holds for one of their six permutations. A clause learned on *turns* holds
//! for all six, and stays local to its part of the map.
//!
//! Identify the plain colors with the integers modulo 3. Each step of a walk through plain regions then adds 1 or −1,
//! and the walk *turns* (changes sign) at a region whose predecessor and successor have the same color. A closed walk
//! has an even number of turns, and its steps sum to 0 modulo 3. Two such constraints hold at each region that has a
//! [ring](find_ring):
//!
//! - Around a plain region, the neighbors alternate between the other two colors an even number of times.
//! - Around a gold region, the ring is a closed walk.
//!
//! Both are the same parity constraint on the same variables, and the second adds the sum modulo 3.
//!
//! No walk passes a four-sided face with two opposite gold regions. Giving both, within that face, a plain color that
//! its other corners lack yields values that satisfy every clause. So every coloring of every graph is preserved.

use std::collections::HashMap;

use itertools::Itertools;

use super::GOLD;
use super::rings::{Face, MAX_RING_SIZE, find_ring, is_odd_wheel};
use crate::formula::{Encoder, Family, Lit};
use crate::{Graph, Stop};

/// A parity constraint on n literals takes 2^(n−1) clauses, so longer ones are split in two. On maps that saves a
/// quarter of the solving time.
const MAX_PARITY_LEN: usize = 5;

/// A face seen from one of its borders: the corners that follow the border's first and second region.
type Side = [usize; 2];

struct TurnEncoder<'a, 'b> {
    color: Family<2>,
    encoder: &'a mut Encoder<'b>,
    straight: HashMap<([usize; 2], [Side; 2]), Lit>,
    equal: HashMap<[usize; 2], Lit>,
}

/// Encodes the constraints of every ring.
pub(super) fn encode_turns(graph: &Graph, color: Family<2>, encoder: &mut Encoder) -> Result<(), Stop> {
    let mut turns = TurnEncoder { color, encoder, straight: HashMap::new(), equal: HashMap::new() };
    (0..graph.len())
        .try_for_each(|center| find_ring(graph, center).map_or(Ok(()), |ring| turns.encode_ring(center, &ring)))
}

/// Returns the clause that blocks the assignment of the bits of `pattern` to `lits`.
fn block_pattern(pattern: u32, lits: &[Lit]) -> impl Iterator<Item = Lit> {
    lits.iter().enumerate().map(move |(index, &lit)| lit.with_polarity(pattern >> index & 1 == 0))
}

impl TurnEncoder<'_, '_> {
    fn get_gold_literal(&self, region: usize) -> Lit {
        self.color.at([region, GOLD])
    }

    fn encode_ring(&mut self, center: usize, ring: &[Face]) -> Result<(), Stop> {
        if is_odd_wheel(ring) {
            let wheel = ring.iter().map(|face| face.left).chain([center]);
            self.encoder.at_least_one(wheel.map(|region| self.color.at([region, GOLD])))?;
        }
        if ring.len() + ring.iter().filter_map(|face| face.opposite).count() > MAX_RING_SIZE {
            return Ok(());
        }
        // For each region on the walk around the center, the literal that the walk does not turn there.
        let mut straight = Vec::new();
        for (before, after) in ring.iter().circular_tuple_windows() {
            let sides = [(before.left, before.opposite), (after.right, after.opposite)];
            straight.push(self.define_straight(
                [center, after.left],
                sides.map(|(near, opposite)| [near, opposite.unwrap_or(near)]),
            )?);
            if let Some(opposite) = after.opposite {
                let (across, along) =
                    (self.define_equal([after.left, after.right])?, self.define_equal([center, opposite])?);
                let golds = [center, after.left, opposite, after.right].map(|corner| self.get_gold_literal(corner));
                // With three colors on four corners, one diagonal has equal colors.
                self.encoder.at_least_one(golds.into_iter().chain([across, along]))?;
                straight.push(!across);
            }
        }
        self.forbid_open_walks(center, &straight)
    }

    /// Blocks each pattern of turns that no closed walk has.
    fn forbid_open_walks(&mut self, center: usize, straight: &[Lit]) -> Result<(), Stop> {
        let turns = straight.iter().map(|&straight| !straight).collect_vec();
        self.encode_even_parity(&turns)?;
        let gold = self.get_gold_literal(center);
        for pattern in (0..1_u32 << turns.len()).filter(|pattern| pattern.count_ones() % 2 == 0) {
            let (steps, _) = (0..turns.len()).fold((0, 1), |(steps, direction), index| {
                (steps + direction, if pattern >> index & 1 == 1 { -direction } else { direction })
            });
            if steps % 3 != 0 {
                // By parity, the other turns determine the first.
                self.encoder.at_least_one([!gold].into_iter().chain(block_pattern(pattern, &turns).skip(1)))?;
            }
        }
        Ok(())
    }

    /// Encodes that an even number of `lits` are true.
    fn encode_even_parity(&mut self, lits: &[Lit]) -> Result<(), Stop> {
        if lits.len() > MAX_PARITY_LEN {
            let ((left, right), odd) = (lits.split_at(lits.len() / 2), self.encoder.new_literal()?);
            return [left, right].into_iter().try_for_each(|half| self.encode_even_parity(&[half, &[odd]].concat()));
        }
        self.encoder.parity(lits, false)
    }

    /// Returns a literal for: one end of `border` is gold, and the walk around it does not turn at the other end.
    fn define_straight(&mut self, mut border: [usize; 2], mut sides: [Side; 2]) -> Result<Lit, Stop> {
        if border[0] > border[1] {
            border.reverse();
            sides.iter_mut().for_each(|side| side.reverse());
        }
        sides.sort_unstable();
        if let Some(&cached) = self.straight.get(&(border, sides)) {
            return Ok(cached);
        }
        let straight = self.encoder.new_literal()?;
        self.straight.insert((border, sides), straight);
        self.encoder.clause(&[!straight, self.get_gold_literal(border[0]), self.get_gold_literal(border[1])])?;
        let corners_at = |end: usize| sides.map(|side| side[end]);
        if corners_at(0) == corners_at(1) {
            // Between two triangles the meaning is the same whichever end is gold, and holds if neither is.
            corners_at(0)
                .into_iter()
                .try_for_each(|apex| self.encoder.clause(&[!straight, !self.get_gold_literal(apex)]))?;
            self.encode_differs(straight, corners_at(0), None)?;
        } else {
            self.encode_differs(straight, corners_at(0), Some(self.get_gold_literal(border[1])))?;
            self.encode_differs(straight, corners_at(1), Some(self.get_gold_literal(border[0])))?;
        }
        Ok(straight)
    }

    /// Encodes that `differs` is true exactly if the regions differ in color, provided that both are plain and
    /// `condition` holds.
    fn encode_differs(&mut self, differs: Lit, [a, b]: [usize; 2], condition: Option<Lit>) -> Result<(), Stop> {
        let (gold_a, gold_b) = (self.get_gold_literal(a), self.get_gold_literal(b));
        for (a, b) in self.color.row(a).zip(self.color.row(b)).take(GOLD) {
            for clause in [&[!differs, !a, !b][..], &[differs, !a, b, gold_b], &[differs, a, !b, gold_a]] {
                self.encoder.at_least_one(clause.iter().copied().chain(condition.map(|holds| !holds)))?;
            }
        }
        Ok(())
    }

    /// Returns a literal for: the two `regions` have the same color, gold or plain.
    fn define_equal(&mut self, mut regions: [usize; 2]) -> Result<Lit, Stop> {
        regions.sort_unstable();
        if let Some(&cached) = self.equal.get(&regions) {
            return Ok(cached);
        }
        let equal = self.encoder.new_literal()?;
        self.equal.insert(regions, equal);
        for (a, b) in self.color.row(regions[0]).zip(self.color.row(regions[1])) {
            [[equal, !a, !b], [!equal, a, !b], [!equal, !a, b]]
                .iter()
                .try_for_each(|clause| self.encoder.clause(clause))?;
        }
        Ok(equal)
    }
}
