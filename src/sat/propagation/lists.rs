//! Many short lists in one allocation (compressed sparse rows): clauses and occurrence lists.

use std::ops::{Index, IndexMut, Range};

use crate::Stop;
use crate::formula::{Cnf, Lit};
use crate::limits::LimitPoller;

/// Lists stored contiguously. List `i` is `items[bounds[i]..bounds[i + 1]]`.
#[derive(Clone)]
pub(crate) struct FlatLists<T> {
    pub items: Vec<T>,
    pub bounds: Vec<u32>,
}

impl<T> Default for FlatLists<T> {
    fn default() -> Self {
        Self { items: Vec::new(), bounds: vec![0] }
    }
}

impl<T> FlatLists<T> {
    pub(crate) fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    pub(crate) fn clear(&mut self) {
        self.items.clear();
        self.bounds.truncate(1);
    }

    pub(crate) fn push(&mut self, list: impl IntoIterator<Item = T>) {
        self.items.extend(list);
        self.bounds.push(self.items.len() as u32);
    }

    #[inline]
    pub(crate) fn range(&self, list: usize) -> Range<usize> {
        self.bounds[list] as usize..self.bounds[list + 1] as usize
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &[T]> + Clone {
        self.bounds.windows(2).map(|bounds| &self.items[bounds[0] as usize..bounds[1] as usize])
    }
}

impl<T: Copy> FlatLists<T> {
    /// Builds `list_count` lists from (list index, item) pairs by counting sort. `entries` is called twice.
    pub(crate) fn from_entries<I: Iterator<Item = (usize, T)>>(
        list_count: usize,
        filler: T,
        entries: impl Fn() -> I,
        poller: &mut LimitPoller,
    ) -> Result<Self, Stop> {
        // List `i` is counted at `i + 2`, so that filling moves `bounds[i + 1]` from its start to its end.
        let mut bounds = allocate_table(0u32, list_count + 2);
        entries().try_for_each(|(list, _)| {
            bounds[list + 2] += 1;
            poller.tick()
        })?;
        for list in 2..bounds.len() {
            bounds[list] += bounds[list - 1];
        }
        let mut items = allocate_table(filler, bounds[list_count + 1] as usize);
        entries().try_for_each(|(list, item)| {
            items[bounds[list + 1] as usize] = item;
            bounds[list + 1] += 1;
            poller.tick()
        })?;
        bounds.pop();
        Ok(Self { items, bounds })
    }
}

impl FlatLists<Lit> {
    /// The clauses of `cnf` without duplicate literals and without tautologies.
    pub(crate) fn from_cnf(cnf: &Cnf, poller: &mut LimitPoller) -> Result<Self, Stop> {
        let size = cnf.size();
        if size.literals.max(size.clauses) >= u64::from(u32::MAX) {
            return Err(Stop::limit(format!("this engine requires a formula with fewer than {} literals", u32::MAX)));
        }
        let mut clauses =
            Self { items: allocate_buffer(size.literals as usize), bounds: allocate_buffer(cnf.len() + 1) };
        clauses.bounds.push(0);
        let mut sorted = Vec::new();
        for clause in cnf.clauses() {
            poller.advance(clause.len() as u64)?;
            if let [a, b, c] = *clause
                && a.var() != b.var()
                && a.var() != c.var()
                && b.var() != c.var()
            {
                clauses.push([a, b, c]);
                continue;
            }
            clause.clone_into(&mut sorted);
            if normalize_clause(&mut sorted) {
                clauses.push(sorted.iter().copied());
            }
        }
        Ok(clauses)
    }

    /// Whether most clauses are binary, as in encodings with pairwise at-most-one constraints.
    pub(crate) fn is_mostly_binary(&self) -> bool {
        2 * self.iter().filter(|clause| clause.len() == 2).count() > self.len()
    }

    /// Every literal of every clause, with the clause's index.
    pub(crate) fn iter_literals(&self) -> impl Iterator<Item = (Lit, u32)> {
        self.iter().zip(0..).flat_map(|(clause, index)| clause.iter().map(move |&lit| (lit, index)))
    }

    /// For each literal code, the number of clauses that contain the literal.
    pub(crate) fn count_occurrences(&self, variable_count: usize, poller: &mut LimitPoller) -> Result<Vec<u32>, Stop> {
        let mut counts = allocate_table(0, 2 * variable_count);
        for clause in self.iter() {
            poller.tick()?;
            clause.iter().for_each(|lit| counts[lit.code()] += 1);
        }
        Ok(counts)
    }

    /// For each literal code, the indices of the clauses that contain the literal.
    pub(crate) fn build_occurrence_lists(
        &self,
        variable_count: usize,
        poller: &mut LimitPoller,
    ) -> Result<FlatLists<u32>, Stop> {
        FlatLists::from_entries(
            2 * variable_count,
            0,
            || self.iter_literals().map(|(lit, index)| (lit.code(), index)),
            poller,
        )
    }
}

impl<T> Index<usize> for FlatLists<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: usize) -> &[T] {
        &self.items[self.range(list)]
    }
}

impl<T> IndexMut<usize> for FlatLists<T> {
    #[inline]
    fn index_mut(&mut self, list: usize) -> &mut [T] {
        let range = self.range(list);
        &mut self.items[range]
    }
}

/// Sorts `clause` and removes duplicate literals. Returns false for a tautology.
pub(crate) fn normalize_clause(clause: &mut Vec<Lit>) -> bool {
    clause.sort_unstable();
    clause.dedup();
    !clause.windows(2).any(|pair| pair[0] == !pair[1])
}

/// `vec![value; len]` for a table with random access.
pub(crate) fn allocate_table<T: Clone>(value: T, len: usize) -> Vec<T> {
    let mut table = allocate_buffer(len);
    table.resize(len, value);
    table
}

/// Requests huge pages, without which nearly every access to a large table misses the TLB.
pub(super) fn allocate_buffer<T>(capacity: usize) -> Vec<T> {
    let buffer = Vec::<T>::with_capacity(capacity);
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let start = buffer.as_ptr().cast::<u8>();
        let padding = start.align_offset(HUGE_PAGE);
        let bytes = (capacity * size_of::<T>()).saturating_sub(padding) / HUGE_PAGE * HUGE_PAGE;
        if bytes > 0 {
            // SAFETY: the range lies within the buffer, and this advice changes no contents.
            unsafe { libc::madvise(start.add(padding).cast_mut().cast(), bytes, libc::MADV_HUGEPAGE) };
        }
    }
    buffer
}
