//! Breadth-first search with reusable buffers.

const UNREACHED: u32 = u32::MAX;

/// The state of a breadth-first search over the vertices `0..vertex_count`.
///
/// The caller supplies the successors of each vertex, so one type serves a [`Graph`](super::Graph), a subgraph and a
/// residual network. Only [`Bfs::new`] allocates, and a reset takes time linear in the number of reached vertices.
///
/// ```
/// use reductio_encodings::graph::{Bfs, Graph};
///
/// let graph = Graph::new(4, &[(0, 1), (1, 2)], false);
/// let mut bfs = Bfs::new(graph.len());
/// assert_eq!(bfs.run(2, |vertex| graph.neighbors(vertex)), [2, 1, 0]);
///
/// // The same search one step at a time, for early exits and for polling limits.
/// bfs.restart(2);
/// while let Some(vertex) = bfs.pop() {
///     bfs.extend(graph.neighbors(vertex));
/// }
/// assert_eq!(bfs.build_path(0), Some(vec![2, 1, 0]));
/// assert!(!bfs.is_reached(3));
/// ```
#[derive(Clone, Debug)]
pub struct Bfs {
    /// The reached vertices in discovery order. The queue is `order[popped_count..]`.
    order: Vec<usize>,
    popped_count: usize,
    /// For each vertex, its index in `order`, or `UNREACHED`.
    ranks: Vec<u32>,
    /// For each reached vertex, the vertex from which it was discovered. A root is its own parent.
    parents: Vec<u32>,
    /// The vertex that was popped last.
    current: u32,
}

impl Bfs {
    /// Creates a search that has reached no vertex.
    pub fn new(vertex_count: usize) -> Self {
        Self {
            order: Vec::with_capacity(vertex_count),
            popped_count: 0,
            ranks: vec![UNREACHED; vertex_count],
            parents: vec![0; vertex_count],
            current: 0,
        }
    }

    /// Marks every vertex as unreached.
    #[inline]
    pub fn clear(&mut self) {
        self.order.drain(..).for_each(|vertex| self.ranks[vertex] = UNREACHED);
        self.popped_count = 0;
    }

    /// Clears the search and enqueues `root`.
    #[inline]
    pub fn restart(&mut self, root: usize) {
        self.clear();
        self.push_root(root);
    }

    /// Enqueues `root` without a parent. Returns false, and does nothing, if it was already reached.
    #[inline]
    pub fn push_root(&mut self, root: usize) -> bool {
        self.discover(root, root as u32)
    }

    /// Enqueues `vertex` as a child of the vertex popped last. Returns false, and does nothing, if it was already reached.
    #[inline]
    pub fn push(&mut self, vertex: usize) -> bool {
        self.discover(vertex, self.current)
    }

    /// Calls [`Bfs::push`] on each of `successors`.
    #[inline]
    pub fn extend(&mut self, successors: impl IntoIterator<Item = usize>) {
        for vertex in successors {
            self.push(vertex);
        }
    }

    /// Dequeues the next vertex to expand.
    #[inline]
    pub fn pop(&mut self) -> Option<usize> {
        let vertex = *self.order.get(self.popped_count)?;
        self.popped_count += 1;
        self.current = vertex as u32;
        Some(vertex)
    }

    /// Clears the search, and returns the vertices reachable from `root` in discovery order.
    #[inline]
    pub fn run<I: IntoIterator<Item = usize>>(&mut self, root: usize, successors: impl FnMut(usize) -> I) -> &[usize] {
        self.clear();
        self.visit_component(root, successors)
    }

    /// Searches from `root` without clearing, and returns the newly reached vertices: none if `root` was already reached.
    #[inline]
    pub fn visit_component<I: IntoIterator<Item = usize>>(
        &mut self,
        root: usize,
        mut successors: impl FnMut(usize) -> I,
    ) -> &[usize] {
        let start = self.order.len();
        self.push_root(root);
        while let Some(vertex) = self.pop() {
            self.extend(successors(vertex));
        }
        &self.order[start..]
    }

    /// The reached vertices in discovery order, including those still in the queue.
    #[inline]
    pub fn reached(&self) -> &[usize] {
        &self.order
    }

    /// Whether `vertex` has been enqueued since the last reset.
    #[inline]
    pub fn is_reached(&self, vertex: usize) -> bool {
        self.ranks[vertex] != UNREACHED
    }

    /// The index of `vertex` in [`Bfs::reached`].
    #[inline]
    pub fn rank(&self, vertex: usize) -> Option<u32> {
        Some(self.ranks[vertex]).filter(|&rank| rank != UNREACHED)
    }

    /// The vertex from which `vertex` was discovered, or `None` for a root or an unreached vertex.
    #[inline]
    pub fn parent(&self, vertex: usize) -> Option<usize> {
        Some(self.parents[vertex] as usize).filter(|&parent| parent != vertex && self.is_reached(vertex))
    }

    /// Returns the tree path from a root to `target`, if `target` was reached.
    pub fn build_path(&self, target: usize) -> Option<Vec<usize>> {
        self.rank(target)?;
        let mut path: Vec<_> = std::iter::successors(Some(target), |&vertex| self.parent(vertex)).collect();
        path.reverse();
        Some(path)
    }

    /// Returns each vertex's distance in arcs from its root, or `u32::MAX` if it is unreached.
    pub fn compute_depths(&self) -> Vec<u32> {
        let mut depths = vec![UNREACHED; self.ranks.len()];
        for &vertex in &self.order {
            depths[vertex] = self.parent(vertex).map_or(0, |parent| depths[parent] + 1);
        }
        depths
    }

    #[inline]
    fn discover(&mut self, vertex: usize, parent: u32) -> bool {
        let is_new = !self.is_reached(vertex);
        if is_new {
            (self.ranks[vertex], self.parents[vertex]) = (self.order.len() as u32, parent);
            self.order.push(vertex);
        }
        is_new
    }
}
