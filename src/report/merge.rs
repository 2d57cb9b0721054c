//! Merges the records of shards into the result of the whole search.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::Value as Json;

use super::{ExactNumber, Record, ShardMetadata};
use crate::formula::Rational;
use crate::input::Input;
use crate::{Error, Status, Stop};

/// The version of a shard's record.
pub const SHARD_FORMAT: u32 = 1;

/// The result of one shard for one instance.
struct ShardResult {
    record: Record,
    finished: bool,
    count: Option<Rational>,
    /// The solutions that it listed.
    listed: Vec<Record>,
}

/// The merged result for one instance.
pub struct MergedResult {
    /// The result. Its field `missing` lists the shards that are still to be run.
    pub record: Record,
    /// The solutions of all shards, if the verb was `list`.
    pub listed: Option<Vec<Record>>,
    /// The indices, from 1, of missing or unfinished shards. Empty if the result is conclusive without them.
    pub missing: Vec<usize>,
}

/// The shards of one job that have been read so far.
#[derive(Default)]
pub struct Merger {
    /// The first record, and the file that it came from.
    job: Option<(Record, ShardMetadata, String)>,
    /// By instance, then by shard.
    results: BTreeMap<usize, BTreeMap<usize, ShardResult>>,
}

impl Merger {
    /// Reads a file of JSON lines. An empty one, as a killed shard leaves, adds nothing.
    pub fn read_records(&mut self, input: &Input) -> Result<(), Stop> {
        let mut source = input.open()?;
        let mut listed: BTreeMap<(usize, usize), Vec<Record>> = BTreeMap::new();
        while let Some(line) = source.next_line()? {
            if line.trim().is_empty() {
                continue;
            }
            let (record, stamp) = parse_record(line).map_err(|cause| source.error(cause))?;
            let (_, first, first_file) =
                self.job.get_or_insert_with(|| (record.clone(), stamp.clone(), input.name().to_owned()));
            if (&first.job, first.of, first.instances) != (&stamp.job, stamp.of, stamp.instances) {
                return Err(source.error(format!(
                    "this is a shard of another job than {first_file}: the input, an option or the version differs"
                )));
            }
            let key = (stamp.instance, stamp.index);
            if stamp.verb == "list" && record.status == Status::Sat {
                listed.entry(key).or_default().push(record);
                continue;
            }
            let count = record
                .count
                .as_deref()
                .map(|text| {
                    text.parse().ok().filter(|_| record.weighted || text.bytes().all(|b| b.is_ascii_digit())).ok_or(())
                })
                .transpose()
                .map_err(|()| source.error("the count is not a number"))?;
            let result = ShardResult {
                record,
                finished: stamp.finished,
                count,
                listed: listed.remove(&key).unwrap_or_default(),
            };
            if result.count.is_some() == (stamp.verb == "solve") {
                return Err(source.error(format!("this is not what {} prints", stamp.verb)));
            } else if stamp.verb == "list" && result.finished && result.count != Some(result.listed.len().into()) {
                return Err(source.error(format!("shard {} does not hold as many solutions as it says", stamp.index)));
            }
            self.add_result(&stamp, result)?;
        }
        match listed.first_key_value() {
            Some(((_, shard), _)) => {
                Err(source.error(format!("the list of shard {shard} is cut off; run that shard again")))
            }
            None => Ok(()),
        }
    }

    /// Stores `result`, unless a better run of the same shard is stored.
    fn add_result(&mut self, stamp: &ShardMetadata, result: ShardResult) -> Result<(), Stop> {
        let shards = self.results.entry(stamp.instance).or_default();
        let rank = |result: &ShardResult| {
            (
                result.finished,
                result.count.clone(),
                result.record.solution.is_some(),
                compute_cost(&result.record).map(|compute_cost| -compute_cost),
            )
        };
        match shards.get(&stamp.index) {
            Some(previous) if previous.finished && result.finished && previous.count != result.count => {
                return Err(Error::verification_failed(format!(
                    "two runs of shard {} give different counts",
                    stamp.index
                ))
                .into());
            }
            Some(previous) if rank(previous) >= rank(&result) => {}
            _ => _ = shards.insert(stamp.index, result),
        }
        Ok(())
    }

    /// The merged result for each instance, in order, or `None` if no record was read.
    pub fn finish(mut self) -> Option<impl Iterator<Item = MergedResult>> {
        let (first, stamp, _) = self.job?;
        Some((1..=stamp.instances).map(move |instance| {
            let results = self.results.remove(&instance).unwrap_or_default();
            let placeholder = || Record { instance: format!("#{instance}"), title: None, ..first.clone() };
            merge_results(
                results.values().next().map_or_else(placeholder, |result| result.record.clone()),
                &stamp,
                results,
            )
        }))
    }
}

fn parse_record(line: &str) -> Result<(Record, ShardMetadata), String> {
    let mut fields: serde_json::Map<String, Json> =
        serde_json::from_str(line).map_err(|error| match error.is_eof() {
            true => "the record is cut off; run that shard again".to_owned(),
            false => "this is not a JSON record of a shard".to_owned(),
        })?;
    let format =
        fields.get("shard").and_then(|stamp| stamp.get("format")).ok_or("this record is not from a sharded run")?;
    if format.as_u64() != Some(SHARD_FORMAT.into()) {
        return Err(format!("the record has format {format}, and this version reads format {SHARD_FORMAT}"));
    }
    let mut record: Record = serde_json::from_str(line).map_err(|error| format!("the record is damaged: {error}"))?;
    let known_fields = serde_json::to_value(&record).map_err(|error| error.to_string())?;
    fields.retain(|name, _| known_fields.get(name).is_none());
    record.fields = fields;
    let stamp = record
        .shard
        .take()
        .filter(ShardMetadata::is_consistent)
        .ok_or("the record's shard numbers are out of range")?;
    Ok((record, stamp))
}

/// The objective of `record` as a cost to minimize. All values of one job have the same scale.
fn compute_cost(record: &Record) -> Option<i128> {
    to_cost(record, record.objective)
}

fn to_cost(record: &Record, value: Option<ExactNumber>) -> Option<i128> {
    value.map(|ExactNumber(value)| {
        if record.sense.as_deref() == Some("greatest") { value.mantissa.saturating_neg() } else { value.mantissa }
    })
}

fn merge_results(template: Record, stamp: &ShardMetadata, results: BTreeMap<usize, ShardResult>) -> MergedResult {
    let mut missing =
        (1..=stamp.of).filter(|shard| !results.get(shard).is_some_and(|result| result.finished)).collect_vec();
    let best = results
        .values()
        .map(|result| &result.record)
        .filter(|record| record.solution.is_some())
        .min_by_key(|record| compute_cost(record));
    let mut record = best.cloned().unwrap_or(Record { solution: None, ..template });
    record.seconds = results.values().map(|result| result.record.seconds).sum();
    record.stats.clear();
    for (name, &value) in results.values().flat_map(|result| &result.record.stats) {
        let total = record.stats.entry(name.clone()).or_default();
        *total = if matches!(name.as_str(), "variables" | "clauses") {
            value.max(*total)
        } else {
            value.saturating_add(*total)
        };
    }

    let is_complete = missing.is_empty();
    if stamp.verb == "solve" {
        record.status = match (best.is_some(), record.sense.is_some()) {
            (true, false) => Status::Sat,
            _ if !is_complete => Status::Unknown,
            (true, true) => Status::Optimal,
            (false, _) => Status::Unsat,
        };
        record.objective = best.and_then(|best| best.objective);
        // A finished shard has no solution better than the best. Every other shard must supply a bound.
        let open_bounds: Option<Vec<ExactNumber>> =
            missing.iter().map(|shard| results.get(shard)?.record.bound).collect();
        let bounds = open_bounds
            .filter(|_| record.sense.is_some())
            .map(|open_bounds| open_bounds.into_iter().chain(record.objective));
        record.bound = bounds.and_then(|bounds| bounds.min_by_key(|&bound| to_cost(&record, Some(bound))));
    } else {
        let total = results.values().filter_map(|result| result.count.as_ref()).fold(Rational::from(0), |a, b| &a + b);
        record.weighted = results.values().any(|result| result.record.weighted);
        let limit = stamp.limit.map(Rational::from).filter(|limit| total >= *limit);
        record.status = if limit.is_some() {
            Status::Partial
        } else if is_complete {
            Status::Complete
        } else {
            Status::Unknown
        };
        record.count = Some(limit.unwrap_or(total).to_string());
    }
    if record.status == Status::Unknown {
        record.reason = Some(format!("missing or unfinished shards of {}: {}", stamp.of, missing.iter().join(", ")));
        record.fields.insert("missing".to_owned(), missing.clone().into());
    } else {
        missing.clear();
        record.reason.take_if(|_| !is_complete);
    }
    let listed = results
        .into_values()
        .flat_map(|result| result.listed)
        .take(stamp.limit.map_or(usize::MAX, |limit| limit as usize));
    MergedResult { record, listed: (stamp.verb == "list").then(|| listed.collect()), missing }
}
