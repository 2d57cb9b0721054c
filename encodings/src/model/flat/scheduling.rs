//! The decompositions of `disjunctive` and `cumulative` (Schutt, Feydy, Stuckey and Wallace, CP 2009).

use itertools::Itertools;

use super::decompose::check_part_count;
use super::{FlatModel, Kind, View};
use crate::model::Domain;
use crate::model::operator::ACTIVITY_ARITY;
use crate::{Error, Value};

/// Above this many pairs of an activity and a time at which it can run, `cumulative` is decomposed by activity.
const MAX_TIME_INDEXED_PAIRS: u128 = 150_000;

#[derive(Clone, Copy)]
struct FlatActivity {
    start: View,
    duration: View,
    demand: View,
    is_present: View,
}

impl FlatModel {
    pub(super) fn post_cumulative(&mut self, arguments: &[View]) -> Result<(), Error> {
        let (arguments, mut conjuncts) = (arguments.iter().map(|&view| self.resolve(view)).collect_vec(), Vec::new());
        self.decompose_cumulative(&arguments, true, &mut conjuncts)?;
        conjuncts.into_iter().for_each(|conjunct| self.require(conjunct));
        Ok(())
    }

    /// The activities that can be present. Appends to `conjuncts` that their durations and demands are not negative.
    fn list_activities(&mut self, arguments: &[View], conjuncts: &mut Vec<View>) -> Vec<FlatActivity> {
        let activities = arguments.as_chunks::<ACTIVITY_ARITY>().0.iter();
        let activities = activities.map(|&[start, duration, demand, is_present]| FlatActivity {
            start,
            duration,
            demand,
            is_present,
        });
        let activities = activities.filter(|activity| activity.is_present != View::FALSE).collect_vec();
        for activity in &activities {
            for amount in [activity.duration, activity.demand] {
                let alternatives = vec![!activity.is_present, self.reify_at_most(View::constant(0), amount)];
                conjuncts.push(self.reify_or(alternatives));
            }
        }
        activities
    }

    fn define_ends(&mut self, activities: &[FlatActivity]) -> Result<Vec<View>, Error> {
        activities.iter().map(|activity| self.define_sum(vec![activity.start, activity.duration])).collect()
    }

    pub(super) fn decompose_disjunctive(
        &mut self,
        arguments: &[View],
        is_strict: bool,
        conjuncts: &mut Vec<View>,
    ) -> Result<(), Error> {
        let activities = self.list_activities(arguments, conjuncts);
        check_part_count(activities.len().pow(2) / 2)?;
        let ends = self.define_ends(&activities)?;
        let are_exempt = activities.iter().map(|activity| {
            let is_instant =
                if is_strict { View::FALSE } else { self.reify_at_most(activity.duration, View::constant(0)) };
            self.reify_or(vec![!activity.is_present, is_instant])
        });
        let are_exempt = are_exempt.collect_vec();
        for (first, second) in (0..activities.len()).flat_map(|second| (0..second).map(move |first| (first, second))) {
            let [is_before, is_after] =
                [(first, second), (second, first)].map(|(a, b)| self.reify_at_most(ends[a], activities[b].start));
            conjuncts.push(self.reify_or(vec![are_exempt[first], are_exempt[second], is_before, is_after]));
        }
        Ok(())
    }

    /// The load peaks when an activity starts, so it is checked at each possible start time, or else at each start.
    pub(super) fn decompose_cumulative(
        &mut self,
        arguments: &[View],
        allows_time_index: bool,
        conjuncts: &mut Vec<View>,
    ) -> Result<(), Error> {
        let capacity = arguments[0];
        conjuncts.push(self.reify_at_most(View::constant(0), capacity));
        let mut activities = self.list_activities(&arguments[1..], conjuncts);
        activities
            .retain(|activity| self.get_bounds(activity.duration).1 > 0 && self.get_bounds(activity.demand).1 > 0);
        let ends = self.define_ends(&activities)?;
        let times = Domain::from_intervals(activities.iter().map(|activity| self.get_bounds(activity.start)));
        let windows = activities
            .iter()
            .zip(&ends)
            .map(|(activity, &end)| (self.get_bounds(activity.start).0, self.get_bounds(end).1 - 1))
            .collect_vec();
        let pair_count = windows
            .iter()
            .map(|&(min, max)| times.intersect(&Domain::new(min, max)).len())
            .fold(times.len(), u128::saturating_add);
        // Each checked time, with the condition under which it matters.
        let checks = match allows_time_index && pair_count <= MAX_TIME_INDEXED_PAIRS {
            true => times.values().map(|time| (View::constant(time), View::TRUE)).collect_vec(),
            false => activities.iter().map(|activity| (activity.start, activity.is_present)).collect(),
        };
        check_part_count(pair_count.min(activities.len().pow(2) as u128) as usize)?;
        for (time, is_relevant) in checks {
            let (earliest, latest) = self.get_bounds(time);
            let candidates = (0..activities.len())
                .filter(|&index| windows[index].0 <= latest && earliest <= windows[index].1)
                .collect_vec();
            let max_load = candidates
                .iter()
                .map(|&index| self.get_bounds(activities[index].demand).1)
                .fold(0, Value::saturating_add);
            if max_load <= self.get_bounds(capacity).0 {
                continue;
            }
            let mut terms = vec![-capacity];
            for index in candidates {
                let FlatActivity { start, demand, is_present, .. } = activities[index];
                let parts =
                    vec![is_present, self.reify_at_most(start, time), self.reify_at_most(time + 1, ends[index])];
                let is_running = self.reify_and(parts);
                terms.push(self.define_product(is_running, demand)?);
            }
            let alternatives = vec![!is_relevant, self.reify(Kind::AtMost(0), terms)];
            conjuncts.push(self.reify_or(alternatives));
        }
        Ok(())
    }
}
