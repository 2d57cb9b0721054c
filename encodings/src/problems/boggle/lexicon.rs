//! The dictionary, as sequences of cubes, and its trie.

use std::sync::OnceLock;

/// The face of a cube: 0 for A to 25 for Z, where Q stands for Qu.
pub type Cube = u8;

/// The cube that shows Qu.
pub const QU: Cube = b'q' - b'a';
/// A gap in the board, which is in no word.
pub const GAP: Cube = 26;

/// Sorted, distinct words, identified by their index.
#[derive(Debug, Default)]
pub struct Lexicon {
    cubes: Vec<Cube>,
    /// The offset of each word in `cubes`, followed by the total length.
    starts: Vec<u32>,
    points: Vec<u8>,
    trie: OnceLock<Trie>,
}

/// Appends the cubes of `word`. Returns whether it is valid: only the letters A to Z, in either case, with a U after
/// each Q.
fn parse_word(word: &str, cubes: &mut Vec<Cube>) -> bool {
    let mut letters = word.bytes().map(|letter| letter.to_ascii_lowercase());
    while let Some(letter) = letters.next() {
        if !letter.is_ascii_lowercase() || (letter == b'q' && letters.next() != Some(b'u')) {
            return false;
        }
        cubes.push(letter - b'a');
    }
    !word.is_empty()
}

/// Yields the letters of `cubes` in lower case, with a period for a gap.
pub fn to_letters(cubes: &[Cube]) -> impl Iterator<Item = char> {
    let face =
        |&cube: &Cube| [Some(if cube == GAP { '.' } else { char::from(b'a' + cube) }), (cube == QU).then_some('u')];
    cubes.iter().flat_map(face).flatten()
}

impl Lexicon {
    /// Builds a lexicon of the valid `words`, which may have 2³² letters in total.
    pub fn new<'w>(words: impl IntoIterator<Item = &'w str>) -> Self {
        let (mut cubes, mut spans) = (Vec::new(), Vec::new());
        for word in words {
            let start = cubes.len();
            if parse_word(word, &mut cubes) {
                spans.push((start as u32, cubes.len() as u32, word.len()));
            }
        }
        let spelling = |&(start, end, _): &(u32, u32, usize)| &cubes[start as usize..end as usize];
        spans.sort_by_key(spelling);
        spans.dedup_by_key(|span| spelling(span));
        let mut lexicon = Self { starts: vec![0], ..Self::default() };
        for span in &spans {
            lexicon.cubes.extend_from_slice(spelling(span));
            lexicon.starts.push(lexicon.cubes.len() as u32);
            lexicon.points.push([0, 0, 0, 1, 1, 2, 3, 5, 11][span.2.min(8)]);
        }
        lexicon
    }

    /// The number of words.
    pub fn len(&self) -> usize {
        self.points.len()
    }

    /// Whether there is no word.
    pub fn is_empty(&self) -> bool {
        self.points.is_empty()
    }

    /// The cubes of a word.
    #[inline]
    pub fn cubes(&self, word: u32) -> &[Cube] {
        &self.cubes[self.starts[word as usize] as usize..self.starts[word as usize + 1] as usize]
    }

    /// A word in lower case.
    pub fn format_word(&self, word: u32) -> String {
        to_letters(self.cubes(word)).collect()
    }

    /// The score of a word.
    #[inline]
    pub fn points(&self, word: u32) -> u64 {
        self.points[word as usize].into()
    }

    /// Returns the index of the word `text`.
    pub fn find_word(&self, text: &str) -> Option<u32> {
        let (mut cubes, trie) = (Vec::new(), self.trie());
        parse_word(text, &mut cubes).then_some(())?;
        trie.get_word(cubes.iter().try_fold(Trie::ROOT, |prefix, &cube| trie.find_child(prefix, cube))?)
    }

    /// The trie of the words, built on first use.
    pub fn trie(&self) -> &Trie {
        self.trie.get_or_init(|| Trie::new(self))
    }
}

/// A trie with nodes in breadth-first order, so that the children of a node are contiguous.
#[derive(Debug)]
pub struct Trie {
    /// The nodes, one for each prefix.
    pub nodes: Vec<TrieNode>,
    words: Vec<u32>,
}

/// A trie node.
#[derive(Clone, Copy, Debug, Default)]
pub struct TrieNode {
    /// A bit for each cube that has a child, and the top bit if the prefix is a word.
    pub cubes: u32,
    first_child: u32,
}

impl TrieNode {
    /// Returns the index of the child for `cube`, which must exist.
    #[inline]
    pub fn get_child(self, cube: Cube) -> u32 {
        self.first_child + (self.cubes & ((1 << cube) - 1)).count_ones()
    }

    /// Whether the prefix is a word.
    #[inline]
    pub fn is_word(self) -> bool {
        self.cubes >> 31 == 1
    }
}

impl Trie {
    /// The empty prefix.
    pub const ROOT: u32 = 0;

    fn new(lexicon: &Lexicon) -> Self {
        let mut trie = Self { nodes: Vec::new(), words: Vec::new() };
        // The range of words of each prefix of the current length.
        let mut level = Vec::from([(0, lexicon.len() as u32)]);
        let mut length = 0;
        while !level.is_empty() {
            let (mut next_level, first_child) = (Vec::<(u32, u32)>::new(), trie.nodes.len() + level.len());
            for (start, end) in level {
                let mut node = TrieNode { cubes: 0, first_child: (first_child + next_level.len()) as u32 };
                for word in start..end {
                    let bit = lexicon.cubes(word).get(length).map_or(1 << 31, |cube| 1 << cube);
                    if bit & node.cubes == 0 && bit != 1 << 31 {
                        next_level.push((word, word + 1));
                    } else if let Some(last) = next_level.last_mut().filter(|_| bit != 1 << 31) {
                        last.1 += 1;
                    }
                    node.cubes |= bit;
                }
                trie.nodes.push(node);
                trie.words.push(start);
            }
            (level, length) = (next_level, length + 1);
        }
        trie
    }

    /// Returns the child of `prefix` for `cube`, if there is one.
    #[inline]
    pub fn find_child(&self, prefix: u32, cube: Cube) -> Option<u32> {
        let node = self.nodes[prefix as usize];
        (node.cubes >> cube & 1 == 1).then(|| node.get_child(cube))
    }

    /// The first word that starts with a prefix.
    #[inline]
    pub fn first_word(&self, prefix: u32) -> u32 {
        self.words[prefix as usize]
    }

    /// Returns the word that equals `prefix`, if there is one.
    #[inline]
    pub fn get_word(&self, prefix: u32) -> Option<u32> {
        self.nodes[prefix as usize].is_word().then(|| self.first_word(prefix))
    }
}
