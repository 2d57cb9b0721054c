//! Many growable lists in one allocation: watch lists and dynamic occurrence lists.

use std::ops::{Index, Range};

use super::allocate_table;

/// The capacity to which an empty list grows.
const MIN_CAPACITY: usize = 4;

#[derive(Clone, Copy, Default)]
struct Span {
    start: usize,
    len: u32,
    capacity: u32,
}

/// A list that outgrows its capacity moves to the end of `items`. The other lists keep their positions.
#[derive(Clone)]
pub(crate) struct ListPool<T> {
    pub items: Vec<T>,
    spans: Vec<Span>,
}

impl<T: Copy> ListPool<T> {
    /// One empty list for each of `capacities`.
    pub(crate) fn with_capacities(capacities: &[u32], filler: T) -> Self {
        let mut spans = allocate_table(Span::default(), capacities.len());
        let mut start = 0;
        for (span, &capacity) in spans.iter_mut().zip(capacities) {
            *span = Span { start, len: 0, capacity };
            start += capacity as usize;
        }
        Self { items: allocate_table(filler, start), spans }
    }

    /// Appends empty lists until there are `list_count`.
    pub(crate) fn grow(&mut self, list_count: usize) {
        self.spans.resize(list_count, Span::default());
    }

    /// The positions of a list in `items`.
    #[inline]
    pub(crate) fn range(&self, list: usize) -> Range<usize> {
        let span = self.spans[list];
        span.start..span.start + span.len as usize
    }

    #[inline]
    pub(crate) fn push(&mut self, list: usize, item: T) {
        if self.spans[list].len == self.spans[list].capacity {
            self.relocate(list, item);
        }
        let span = &mut self.spans[list];
        self.items[span.start + span.len as usize] = item;
        span.len += 1;
    }

    #[cold]
    fn relocate(&mut self, list: usize, filler: T) {
        let (range, start) = (self.range(list), self.items.len());
        let capacity = (2 * range.len()).max(MIN_CAPACITY);
        self.spans[list] = Span { start, len: range.len() as u32, capacity: capacity as u32 };
        self.items.extend_from_within(range);
        self.items.resize(start + capacity, filler);
    }

    /// Removes the positions `gap` of `items` from the list that contains them.
    #[inline]
    pub(crate) fn remove_range(&mut self, list: usize, gap: Range<usize>) {
        let end = self.range(list).end;
        if gap.end < end {
            self.items.copy_within(gap.end..end, gap.start);
        }
        self.spans[list].len -= gap.len() as u32;
    }

    pub(crate) fn retain(&mut self, list: usize, is_kept: impl Fn(&T) -> bool) {
        let range = self.range(list);
        let mut kept_end = range.start;
        for position in range.clone() {
            self.items[kept_end] = self.items[position];
            kept_end += usize::from(is_kept(&self.items[kept_end]));
        }
        self.remove_range(list, kept_end..range.end);
    }
}

impl<T: Copy> Index<usize> for ListPool<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list: usize) -> &[T] {
        &self.items[self.range(list)]
    }
}
