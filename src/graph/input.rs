//! The input of the graph problems: a built-in graph, or a file in any supported format.

use std::vec;

use super::builder::GraphBuilder;
pub use super::builder::{GraphInput, Reading};
use super::generate;
pub use super::read::options::{GraphFormat, GraphOptions};
use super::read::{self, graph6};
use crate::Stop;
use crate::input::{Input, Source};

impl GraphOptions {
    /// Reads the graphs of `input`: one, or one per line of a graph6 file.
    ///
    /// ```
    /// use reductio::graph::input::{GraphOptions, Reading};
    /// use reductio::input::Input;
    ///
    /// let input = Input::with_content("roads.csv", "from,to\nOslo,Bergen\nOslo,Tromsø\n");
    /// let graph = GraphOptions::default().read(&input, Reading::default())?.next().unwrap()?.graph;
    /// assert_eq!((graph.len(), graph.name(2)), (3, "Tromsø".to_owned()));
    /// # Ok::<(), reductio::Stop>(())
    /// ```
    pub fn read(&self, input: &Input, reading: Reading) -> Result<Graphs, Stop> {
        if let Some(family) = input.parse_built_in(&generate::FAMILY_NAMES) {
            self.reject_unused("built-in", false, input)?;
            return Ok(Graphs::from_graph(generate::generate_graph(&family, input)?.build(reading.directed)));
        }

        let mut source = input.open_or_suggest(&generate::FAMILY_NAMES)?;
        let head = read::read_head(&mut source)?;
        let format = match self.graph_format {
            None => read::detect_signature(&head, self, input)?,
            format => format,
        };
        if format == Some(GraphFormat::Graph6) {
            self.reject_unused("graph6", false, input)?;
            let codes: Vec<_> = graph6::get_codes(&head).map(|(line, code)| (line, code.to_owned())).collect();
            if codes.is_empty() {
                return Err(input.error("the file contains no graph"));
            }
            let stream = Graph6Stream { buffered_codes: codes.into_iter(), source, reading };
            return Ok(Graphs { graph: None, stream: Some(Box::new(stream)) });
        }

        let mut text = source.read_to_end()?;
        text.insert_str(0, &head);
        let mut builder = GraphBuilder::new(input, reading);
        let format = read::parse(&text, format, self, &mut builder)?;
        drop(text);
        if builder.vertex_count() == 0 && format != GraphFormat::Dimacs {
            return Err(input.error("the file contains no graph"));
        }
        builder.set_format(format.name());
        builder.build().map(Graphs::from_graph)
    }
}

/// The graphs of one input. Those of a graph6 file are parsed lazily.
pub struct Graphs {
    graph: Option<GraphInput>,
    stream: Option<Box<Graph6Stream>>,
}

impl Graphs {
    fn from_graph(graph: GraphInput) -> Self {
        Self { graph: Some(graph), stream: None }
    }
}

impl Iterator for Graphs {
    type Item = Result<GraphInput, Stop>;

    fn next(&mut self) -> Option<Self::Item> {
        self.graph.take().map(Ok).or_else(|| self.stream.as_mut()?.read_graph().transpose())
    }
}

struct Graph6Stream {
    /// The lines that format detection has already read, with their numbers.
    buffered_codes: vec::IntoIter<(u64, String)>,
    source: Source,
    reading: Reading,
}

impl Graph6Stream {
    fn read_graph(&mut self) -> Result<Option<GraphInput>, Stop> {
        let mut next = self.buffered_codes.next();
        let (line, code) = loop {
            if let Some(next) = next {
                break next;
            }
            let line = self.source.line_number() + 1;
            let Some(content) = self.source.next_line()? else { return Ok(None) };
            next = graph6::get_codes(content).next().map(|(_, code)| (line, code.to_owned()));
        };
        let mut builder = GraphBuilder::new(self.source.input(), self.reading);
        graph6::parse(&code, line, &mut builder)?;
        builder.set_format(GraphFormat::Graph6.name());
        builder.build().map(Some)
    }
}
