//! Lists the violations of a candidate path, cycle or tour.

use crate::report::diagnosis::Diagnosis;

/// The constraints that the path problems share.
pub(in crate::problems) struct RouteRules<'a> {
    pub vertex_count: usize,
    /// Whether every vertex must be visited.
    pub is_spanning: bool,
    pub is_cycle: bool,
    pub format_vertex: &'a dyn Fn(usize) -> String,
    /// The text before a vertex that is the subject of a message.
    pub vertex_prefix: &'static str,
    /// The noun for a step in messages.
    pub step_noun: &'static str,
    pub has_step: &'a dyn Fn(usize, usize) -> bool,
    pub can_start: &'a dyn Fn(usize) -> bool,
    pub can_end: &'a dyn Fn(usize) -> bool,
}

impl RouteRules<'_> {
    /// Adds the violations of `route`, whose vertices are on `lines`, to `diagnosis`. Returns the steps at fault. A
    /// vertex at fault is a step to itself.
    pub(crate) fn list_violations(
        &self,
        route: &[usize],
        lines: &[usize],
        diagnosis: &mut Diagnosis,
    ) -> Vec<(usize, usize)> {
        let (format_vertex, mut is_visited, mut steps) =
            (self.format_vertex, vec![false; self.vertex_count], Vec::new());
        let mut report = |index: Option<usize>, step: (usize, usize), message: String| {
            diagnosis.add_violation(index.map(|index| lines[index]), message);
            steps.push(step);
        };
        for (index, &vertex) in route.iter().enumerate() {
            if std::mem::replace(&mut is_visited[vertex], true) {
                report(
                    Some(index),
                    (vertex, vertex),
                    format!("{}{} is visited twice", self.vertex_prefix, format_vertex(vertex)),
                );
            }
            let is_last = index + 1 == route.len();
            let endpoints = [
                ("start", index == 0 && !(self.can_start)(vertex)),
                ("end", is_last && !self.is_cycle && !(self.can_end)(vertex)),
            ];
            for (verb, _) in endpoints.into_iter().filter(|endpoint| endpoint.1) {
                report(
                    Some(index),
                    (vertex, vertex),
                    format!("the route must not {verb} at {}", format_vertex(vertex)),
                );
            }
            let next = route.get(index + 1).or(route.first().filter(|_| self.is_cycle));
            if let Some(&next) = next.filter(|&&next| next != vertex && !(self.has_step)(vertex, next)) {
                let message =
                    format!("there is no {} from {} to {}", self.step_noun, format_vertex(vertex), format_vertex(next));
                report(Some(index + usize::from(!is_last)), (vertex, next), message);
            }
        }
        for vertex in (0..self.vertex_count).filter(|&vertex| self.is_spanning && !is_visited[vertex]) {
            report(None, (vertex, vertex), format!("{}{} is never visited", self.vertex_prefix, format_vertex(vertex)));
        }
        steps
    }
}
