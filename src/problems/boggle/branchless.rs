//! Finds all words of a small board by a breadth-first search without data-dependent branches.
//!
//! A depth-first search spends its time on branch mispredictions and trie cache misses. Here every open path is queued
//! with the set of cells that can extend it. Each step takes one such cell, writes the extended path, and adds 0 or 1
//! to a few counters to keep or discard it. Steps are nearly independent, so the processor overlaps many.

use fearless_simd::Level;
use reductio_encodings::problems::boggle::{Boggle, Trie, TrieNode, WordPaths};

/// Sets of cells are bits of a `u64`.
pub(super) const MAX_CELLS: usize = 64;
/// A path is stored in a `u128`, one byte per cell.
const MAX_PATH_LEN: usize = 16;
/// The capacity of each buffer. A high-scoring 4×4 board needs a few thousand entries.
const CAPACITY: usize = 1 << 16;

#[derive(Clone, Copy, Default)]
struct Path {
    /// The cells, with the latest in the lowest byte.
    cells: u128,
    used: u64,
    /// The cells that extend the path to a prefix, and have not been tried.
    extensions: u64,
    node: TrieNode,
}

/// Buffers that are reused across boards. Their indices are `u16`, which needs no bounds check.
pub(super) struct BranchlessSearch {
    level: Level,
    /// The board dimensions for which `adjacency` was computed.
    shape: (usize, usize),
    adjacency: [u64; MAX_CELLS],
    paths: Box<[Path; CAPACITY]>,
    queue: Box<[u16; CAPACITY]>,
    /// The prefix and the cells of each path that spells a word.
    matches: Box<[(u32, [u8; MAX_PATH_LEN]); CAPACITY]>,
    order: Vec<u64>,
    scratch: Vec<u64>,
}

fn new_buffer<T: Clone + Default>() -> Box<[T; CAPACITY]> {
    vec![T::default(); CAPACITY].try_into().unwrap_or_else(|_| unreachable!("the vector has CAPACITY elements"))
}

impl BranchlessSearch {
    pub(super) fn new(level: Level) -> Self {
        let (order, scratch) = Default::default();
        Self {
            level,
            shape: (0, 0),
            adjacency: [0; MAX_CELLS],
            paths: new_buffer(),
            queue: new_buffer(),
            matches: new_buffer(),
            order,
            scratch,
        }
    }

    /// Returns the board's words, or `None` if the board, a word or the search exceeds the buffers.
    pub(super) fn find_words(&mut self, board: &Boggle) -> Option<WordPaths> {
        if board.cubes.len() > MAX_CELLS {
            return None;
        }
        if self.shape != (board.row_count(), board.column_count) {
            self.shape = (board.row_count(), board.column_count);
            for (cell, adjacency) in self.adjacency[..board.cubes.len()].iter_mut().enumerate() {
                *adjacency = board.neighbors(cell).map(|other| 1 << other).sum();
            }
        }
        // Compiled for each SIMD level, in order to use its population count instructions.
        fearless_simd::dispatch!(self.level, _simd => self.expand_paths(board).map(|match_count| self.collect_words(board, match_count)))
    }

    /// Fills `matches` and returns their number.
    #[inline(always)]
    fn expand_paths(&mut self, board: &Boggle) -> Option<usize> {
        let (mut cubes, mut cells_by_cube) = ([0; MAX_CELLS], [0u64; 32]);
        for (cell, &cube) in board.cubes.iter().enumerate() {
            cubes[cell] = cube;
            cells_by_cube[usize::from(cube)] |= 1 << cell;
        }
        // Maps a set of cubes to the cells that have one of them, by table lookups of seven cubes each.
        let mut tables = [[0u64; 128]; 4];
        for (table, cells_by_cube) in tables.iter_mut().zip(cells_by_cube.chunks(7)) {
            for (bit, cells) in cells_by_cube.iter().enumerate() {
                let (without, with) = table.split_at_mut(1 << bit);
                with.iter_mut().zip(without).for_each(|(with, without)| *with = *without | cells);
            }
        }
        let cells_of =
            |cubes: u32| (0..4).fold(0, |cells, part| cells | tables[part][(cubes >> (7 * part)) as usize % 128]);

        let nodes = &board.lexicon.trie().nodes[..];
        let Self { paths, queue, matches, adjacency, .. } = self;
        let root = nodes[Trie::ROOT as usize];
        paths[0] = Path { extensions: cells_of(root.cubes), node: root, ..Path::default() };
        queue[0] = 0;
        let (mut head, mut tail) = (0u16, u16::from(paths[0].extensions != 0));
        let (mut path_count, mut match_count, mut max_len) = (1, 0, 0);
        while head != tail {
            // A step adds at most one path and one match.
            if path_count.max(match_count) + usize::from(tail.wrapping_sub(head)) >= CAPACITY {
                return None;
            }
            for _ in 0..tail.wrapping_sub(head) {
                let index = queue[usize::from(head)];
                head = head.wrapping_add(1);
                let path = &mut paths[usize::from(index)];
                let cell = path.extensions.trailing_zeros() as usize % MAX_CELLS;
                path.extensions &= path.extensions - 1;
                queue[usize::from(tail)] = index;
                tail = tail.wrapping_add(u16::from(path.extensions != 0));

                let prefix = path.node.get_child(cubes[cell]);
                let (node, used, cells) =
                    (nodes[prefix as usize], path.used | 1 << cell, path.cells << 8 | cell as u128);
                let extensions = cells_of(node.cubes) & adjacency[cell] & !used;
                paths[path_count % CAPACITY] = Path { cells, used, extensions, node };
                queue[usize::from(tail)] = path_count as u16;
                tail = tail.wrapping_add(u16::from(extensions != 0));
                path_count += usize::from(extensions != 0);
                matches[match_count % CAPACITY] = (prefix, cells.to_le_bytes());
                match_count += usize::from(node.is_word());
                max_len = max_len.max(used.count_ones());
            }
        }
        (max_len as usize <= MAX_PATH_LEN).then_some(match_count)
    }

    /// Sorts the matches and keeps one path for each word.
    #[inline(always)]
    fn collect_words(&mut self, board: &Boggle, match_count: usize) -> WordPaths {
        let (lexicon, trie) = (&*board.lexicon, board.lexicon.trie());
        self.order.clear();
        let to_key = |(index, entry): (usize, &(u32, _))| u64::from(trie.first_word(entry.0)) << 16 | index as u64;
        self.order.extend(self.matches[..match_count].iter().enumerate().map(to_key));
        self.sort_by_word(lexicon.len());
        let (mut unique_count, mut previous) = (0, u64::MAX);
        for index in 0..match_count {
            let key = self.order[index];
            self.order[unique_count] = key;
            unique_count += usize::from(std::mem::replace(&mut previous, key >> 16) != key >> 16);
        }
        let words: Vec<u32> = self.order[..unique_count].iter().map(|key| (key >> 16) as u32).collect();
        let total: usize = words.iter().map(|&word| lexicon.cubes(word).len()).sum();
        // Each path is written at full width, and the next one overwrites the excess.
        let (mut cells, mut end) = (vec![0; total + MAX_PATH_LEN], 0);
        for (&word, &key) in words.iter().zip(&self.order) {
            let length = lexicon.cubes(word).len();
            let path = u128::from_le_bytes(self.matches[usize::from(key as u16)].1) << (8 * (MAX_PATH_LEN - length));
            cells[end..][..MAX_PATH_LEN].copy_from_slice(&path.to_be_bytes().map(u16::from));
            end += length;
        }
        cells.truncate(total);
        WordPaths { words, cells, is_complete: true }
    }

    /// Sorts `order` by word, with a radix sort if it is long enough to amortize the counters.
    #[inline(always)]
    fn sort_by_word(&mut self, word_count: usize) {
        const DIGIT_BITS: usize = 9;
        if self.order.len() < 128 {
            return self.order.sort_unstable();
        }
        self.scratch.resize(self.order.len(), 0);
        for shift in (16..=16 + word_count.ilog2()).step_by(DIGIT_BITS) {
            let digit = |key: u64| (key >> shift) as usize % (1 << DIGIT_BITS);
            let mut offsets = [0u16; 1 << DIGIT_BITS];
            self.order.iter().for_each(|&key| offsets[digit(key)] += 1);
            offsets.iter_mut().fold(0, |before, offset| before + std::mem::replace(offset, before));
            for &key in &self.order {
                self.scratch[usize::from(offsets[digit(key)])] = key;
                offsets[digit(key)] += 1;
            }
            std::mem::swap(&mut self.order, &mut self.scratch);
        }
    }
}

#[cfg(test)]
mod tests {
    use reductio_encodings::problems::boggle::Lexicon;

    use super::*;

    #[test]
    fn every_level_finds_the_same_words() {
        let lexicon = Lexicon::new(["tea", "eat", "ate", "teat", "seat", "sea", "tee"]);
        let board = Boggle::new(b"teaxts".map(|letter| letter - b'a').into(), 3, lexicon.into());
        let [portable, best] =
            [Level::baseline(), Level::new()].map(|level| BranchlessSearch::new(level).find_words(&board).unwrap());
        assert_eq!(portable, best);
        assert_eq!(best.words.len(), 6);
    }

    #[test]
    fn buffer_overflow_returns_none() {
        let board = Boggle::new(vec![0; 25], 5, Lexicon::new(["aaaaaaaaa"]).into());
        assert_eq!(BranchlessSearch::new(Level::new()).find_words(&board), None);
    }
}
