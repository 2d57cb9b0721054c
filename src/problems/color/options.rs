//! The options `precolor` and `max_per_color`, which `color` and `gold` share.

use itertools::Itertools;
use reductio_encodings::problems::color::ColorRestrictions;

use super::classes::ColorNames;
use crate::input::options::{OptionSpec, Options};
use crate::input::{Input, quote_excerpt};
use crate::problems::Inspection;
use crate::{Graph, Stop};

/// The maximum precolor, from 1. Every color below a precolor has its variables and counters.
const MAX_PRECOLOR: usize = 1_000_000;

/// The side constraints of a coloring, as the user states them.
#[derive(Clone, Debug, Default)]
pub struct RestrictionOptions {
    /// Pairs of a vertex name and the name or number of its color.
    pub precolor: Vec<(String, String)>,
    /// The maximum number of vertices of any one color.
    pub max_per_color: Option<usize>,
}

impl Options for RestrictionOptions {
    fn list_options(&mut self) -> Vec<OptionSpec<'_>> {
        let add_precolor = |text: &str| {
            let (vertex, color) = text.rsplit_once('=').ok_or("expected VERTEX=COLOR")?;
            self.precolor.push((vertex.to_owned(), color.to_owned()));
            Ok(())
        };
        vec![
            OptionSpec::new("precolor", "VERTEX=COLOR", "Require this color for this vertex; repeats", add_precolor)
                .repeated(),
            OptionSpec::optional("max_per_color", "K", "Use each color at most K times", &mut self.max_per_color),
        ]
    }
}

impl RestrictionOptions {
    /// Resolves the names of the vertices in `graph`, which is from `input`, and those of the colors.
    pub(in crate::problems) fn resolve(
        &self,
        graph: &Graph,
        names: &ColorNames,
        input: &Input,
    ) -> Result<ColorRestrictions, Stop> {
        let mut restrictions = ColorRestrictions { max_per_color: self.max_per_color, ..Default::default() };
        if self.precolor.is_empty() {
            return Ok(restrictions);
        }
        let (find_vertex, noun) = (graph.build_name_lookup(), names.vertex_noun);
        for (name, word) in &self.precolor {
            let vertex = find_vertex(name).or_else(|| find_vertex(name.trim())).ok_or_else(|| {
                let error = input.error(format!("the precolored {noun} {} is not in the graph", quote_excerpt(name)));
                let mut all_names = (0..graph.len()).map(|vertex| graph.name(vertex));
                match all_names.find(|other| other.eq_ignore_ascii_case(name.trim())) {
                    Some(similar_name) => error.with_hint("precolor", quote_excerpt(&format!("{similar_name}={word}"))),
                    None => error.with_hint("precolor", "VERTEX=COLOR, with one vertex in each occurrence"),
                }
            })?;
            let color = (names.parse)(&word.trim().to_lowercase()).ok_or_else(|| {
                Stop::usage(format!("invalid precolor {}: expected {}", quote_excerpt(word), names.expected))
            })?;
            if color >= MAX_PRECOLOR {
                return Err(Stop::limit(format!("the precolor {} exceeds the limit of {MAX_PRECOLOR}", color + 1)));
            }
            if restrictions.precolors.insert(vertex, color).is_some_and(|previous| previous != color) {
                return Err(Stop::usage(format!("the {noun} {} has two different precolors", quote_excerpt(name))));
            }
        }
        Ok(restrictions)
    }
}

/// The description of `graph` with its `restrictions`.
pub(in crate::problems) fn inspect_restricted(
    graph: &Graph,
    restrictions: &ColorRestrictions,
    names: &ColorNames,
) -> Inspection {
    let precolors = restrictions.precolors.iter().map(|(&vertex, &color)| (graph.name(vertex), (names.json)(color)));
    Inspection::from_graph(graph)
        .with_field("precolor", Some(precolors.collect_vec()).filter(|precolors| !precolors.is_empty()))
        .with_field("max_per_color", restrictions.max_per_color)
}
