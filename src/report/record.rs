//! The result record, with its JSON and text forms.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::SolutionFormat;
use crate::input::InputSummary;
use crate::{Decimal, ObjectiveSpec, Outcome, Sense, Settings, Shard, Status};

/// A decimal that is serialized as a JSON number without loss of precision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ExactNumber(pub Decimal);

impl Serialize for ExactNumber {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        RawValue::from_string(self.0.to_string()).map_err(ser::Error::custom)?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for ExactNumber {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Box::<RawValue>::deserialize(deserializer)?.get().parse().map(Self).map_err(de::Error::custom)
    }
}

/// Wall-clock time by phase.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Seconds {
    /// Reading the input.
    pub read: f64,
    /// Generating clauses.
    pub encode: f64,
    /// Searching and verifying.
    pub solve: f64,
    /// The sum of the phases.
    pub total: f64,
}

impl std::iter::Sum for Seconds {
    fn sum<I: Iterator<Item = Self>>(times: I) -> Self {
        times.fold(Self::default(), |a, b| Self {
            read: a.read + b.read,
            encode: a.encode + b.encode,
            solve: a.solve + b.solve,
            total: a.total + b.total,
        })
    }
}

/// The metadata that identifies a shard and its job for merging.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ShardMetadata {
    /// The version of this record's format.
    pub format: u32,
    /// The shard, from 1.
    pub index: usize,
    /// The number of shards.
    pub of: usize,
    /// A hash of the input and of every option that affects the partition.
    pub job: String,
    /// `solve`, `count` or `list`.
    pub verb: String,
    /// The limit of a count or a list.
    pub limit: Option<u64>,
    /// The instance within its file, from 1.
    pub instance: usize,
    /// The number of instances in the file.
    pub instances: usize,
    /// Whether the shard exhausted its subproblems.
    pub finished: bool,
}

impl ShardMetadata {
    /// Whether the indices and counts are in range.
    pub(super) fn is_consistent(&self) -> bool {
        format!("{}/{}", self.index, self.of).parse::<Shard>().is_ok()
            && (1..=self.instances).contains(&self.instance)
            && self.instances <= MAX_INSTANCES
    }
}

/// More instances than a sharded run could hold in memory.
const MAX_INSTANCES: usize = 100_000_000;

/// A type-erased result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The problem's name.
    pub problem: String,
    /// The input, with `#N` added for the Nth of several instances.
    pub instance: String,
    /// The instance's own title in the file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// How the input file was interpreted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub input: Option<InputSummary>,
    /// The engine that produced the result.
    pub engine: String,
    /// The name of the encoding, if one was used.
    pub encoding: Option<String>,
    /// The status of the search.
    pub status: Status,
    /// The best solution found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub solution: Option<Json>,
    /// Problem-specific fields.
    #[serde(flatten, skip_deserializing)]
    pub fields: serde_json::Map<String, Json>,
    /// The name of the objective.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub measure: Option<String>,
    /// `least` or `greatest`, for an optimization.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sense: Option<String>,
    /// The objective value of `solution`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub objective: Option<ExactNumber>,
    /// The proven bound.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bound: Option<ExactNumber>,
    /// The count, in decimal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<String>,
    /// Whether `count` is a sum of weights. It is then a fraction such as `1/3` if it has no finite decimal.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub weighted: bool,
    /// Why there is no solution, or why the search stopped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// A minimal unsatisfiable subset (MUS) of the instance.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub explanation: Option<Vec<String>>,
    /// For a CNF formula, the numbers of the clauses in `explanation`, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub core: Option<Vec<usize>>,
    /// Whether `explanation` is minimal. After a timeout it is only unsatisfiable.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub minimal: Option<bool>,
    /// Wall-clock time by phase.
    pub seconds: Seconds,
    /// The engine's statistics.
    pub stats: BTreeMap<String, u64>,
    /// Present if this is the result of one shard.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<ShardMetadata>,
}

impl Record {
    /// The record of `outcome`, without its solution. The last parameter holds the read time and the search time.
    pub fn new<S>(
        problem: &str,
        instance: String,
        spec: Option<ObjectiveSpec>,
        outcome: &Outcome<S>,
        settings: &Settings,
        [read, search_time]: [Duration; 2],
    ) -> Self {
        // The encoding time is a sum over threads, and can exceed the wall-clock time.
        let encode = outcome.encoding_time.min(search_time);
        let seconds = |time: Duration| time.as_nanos() as f64 / 1e9;
        let to_exact = |value| Some(ExactNumber(spec?.to_decimal(value?)));
        let sense = spec.filter(|spec| spec.bound.is_none()).map(|spec| spec.sense);
        let weighted_count = outcome.weighted_count.as_ref().map(ToString::to_string);
        Self {
            problem: problem.to_owned(),
            instance,
            title: None,
            input: None,
            engine: if outcome.engine == "exec" { settings.engine.to_string() } else { outcome.engine.to_owned() },
            encoding: outcome.encoding.map(str::to_owned),
            status: outcome.status,
            solution: None,
            fields: serde_json::Map::new(),
            measure: spec.map(|spec| spec.measure.to_owned()),
            sense: sense.map(|sense| if sense == Sense::Minimize { "least" } else { "greatest" }.to_owned()),
            objective: to_exact(outcome.objective),
            bound: to_exact(outcome.bound),
            count: weighted_count.or_else(|| outcome.count.as_ref().map(ToString::to_string)),
            weighted: outcome.weighted_count.is_some(),
            reason: outcome.reason.clone(),
            explanation: None,
            core: None,
            minimal: None,
            seconds: Seconds {
                read: seconds(read),
                encode: seconds(encode),
                solve: seconds(search_time - encode),
                total: seconds(read + search_time),
            },
            stats: outcome.stats.iter().map(|&(name, value)| (name.to_owned(), value)).collect(),
            shard: None,
        }
    }

    /// Sets `solution` and the problem-specific fields.
    pub fn set_solution<P: SolutionFormat>(&mut self, problem: &P, solution: &P::Solution) {
        self.solution = Some(problem.to_json(solution));
        self.fields =
            problem.extra_fields(solution).into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
    }

    /// Appends the record as one line of JSON.
    pub fn push_json(&self, text: &mut String) {
        text.push_str(&serde_json::to_string(self).expect("a record has only string keys"));
        text.push('\n');
    }

    /// Appends the text that follows the solution: a complete count, the summary and any explanation.
    pub fn push_text(&self, text: &mut String) {
        if let Some(count) = self.count.as_ref().filter(|_| self.status == Status::Complete) {
            text.extend([count, "\n"]);
        }
        text.extend(self.input.iter().map(|input| format!("input: {input}\n")));
        text.extend([&self.format_summary(), "\n"]);
        match self.explanation.as_deref() {
            None => {}
            Some([]) => text.push_str(
                "The minimal unsatisfiable subset is empty: the constraints are unsatisfiable on their own.\n",
            ),
            Some(parts) => {
                text.push_str(match self.minimal {
                    Some(false) => "Unsatisfiable subset, not proved minimal:\n",
                    _ => "Minimal unsatisfiable subset:\n",
                });
                text.extend(parts.iter().flat_map(|part| ["  ", part, "\n"]));
            }
        }
    }

    /// A one-line summary: status, objective, engine and time.
    pub fn format_summary(&self) -> String {
        let value =
            self.measure.as_ref().zip(self.objective).map(|(measure, value)| format!("{measure} = {}", value.0));
        let mut clauses: Vec<String> = Vec::new();
        if let Some(count) = self.count.as_ref().filter(|_| self.weighted) {
            let qualifier = if self.status == Status::Complete { "" } else { "at least " };
            clauses.push(format!("weighted count {qualifier}{}", abbreviate_decimal(count)));
        } else if let Some(count) = &self.count {
            let qualifier = if self.status == Status::Complete { "" } else { "at least " };
            let objective_suffix = value.as_ref().map(|value| format!(" with {value}")).unwrap_or_default();
            clauses
                .push(format!("{qualifier}{count} solution{}{objective_suffix}", if count == "1" { "" } else { "s" }));
        } else {
            clauses.extend(match (self.status, value) {
                (Status::Optimal, Some(value)) => {
                    Some(format!("{value}, proved {}", self.sense.as_deref().unwrap_or("best")))
                }
                (Status::Sat, Some(value)) => Some(value),
                (Status::Sat, None) => Some("a solution, checked".to_owned()),
                (Status::Unsat, _) => Some("there is no solution".to_owned()),
                (_, Some(value)) => Some(format!("the best so far has {value}")),
                (Status::Partial, None) => Some("no solution in this part".to_owned()),
                _ => None,
            });
            let open_bound = self.bound.filter(|_| self.status == Status::Unknown);
            clauses.extend(open_bound.map(|bound| format!("none is better than {}", bound.0)));
        }
        clauses.extend(self.reason.clone());
        clauses.extend(self.shard.as_ref().map(|shard| format!("shard {} of {}", shard.index, shard.of)));
        let encoding = self.encoding.as_ref().map(|name| format!(", {name} encoding")).unwrap_or_default();
        format!("{}: {} ({}{encoding}, {:.3} s)", self.status, clauses.join("; "), self.engine, self.seconds.total)
    }
}

/// `decimal`, with at most 15 significant digits after the point. An ellipsis marks omitted digits.
fn abbreviate_decimal(decimal: &str) -> String {
    const SIGNIFICANT_DIGITS: usize = 15;
    let first_digit =
        decimal.find('.').zip(decimal.find(|c| matches!(c, '1'..='9'))).map(|(point, first)| first.max(point));
    match first_digit.and_then(|first| decimal.split_at_checked(first + SIGNIFICANT_DIGITS)) {
        Some((leading, omitted)) if !omitted.is_empty() => format!("{leading}…"),
        _ => decimal.to_owned(),
    }
}

/// Whether `line` is a [summary](Record::format_summary).
pub fn is_summary(line: &str) -> bool {
    let status = line.split_once(": ").and_then(|(prefix, _)| Status::deserialize(Json::from(prefix)).ok());
    status.is_some() && line.trim_end().ends_with(" s)")
}
