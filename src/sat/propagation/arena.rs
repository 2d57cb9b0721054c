//! Clause storage in one allocation. A clause's header precedes its literals, so a visit costs one cache miss.

use std::num::NonZeroU32;
use std::ops::Index;

use super::lists::allocate_buffer;
use crate::Stop;
use crate::formula::Lit;

/// The number of words before a clause's literals: its length, then its [`ClauseInfo`].
const HEADER_WORDS: usize = 2;
/// The capacity of an arena. A watch uses the highest bit of a reference as a flag.
const MAX_WORDS: usize = 1 << 31;

/// The position of a clause's first literal in the arena. Compaction invalidates it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ClauseRef(NonZeroU32);

impl ClauseRef {
    /// The first clause of a non-empty arena.
    pub(crate) const FIRST: Self = Self::from_position(HEADER_WORDS);

    #[inline]
    pub(super) const fn from_position(position: usize) -> Self {
        Self(NonZeroU32::new(position as u32).expect("a header precedes every clause"))
    }

    #[inline]
    pub(super) fn position(self) -> usize {
        self.0.get() as usize
    }
}

/// The role of a stored clause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum ClauseKind {
    /// A clause of the formula.
    Original,
    /// A clause that the formula implies, and that may therefore be deleted.
    Learned,
    /// An implied clause without watches, which is kept only while it is the reason of a literal.
    ReasonOnly,
    /// A clause that the next compaction removes.
    Deleted,
}

/// The mutable attributes of a clause, in one word.
#[derive(Clone, Copy)]
pub(crate) struct ClauseInfo {
    pub kind: ClauseKind,
    /// The number of decision levels among the literals (LBD) of a learned clause, saturated.
    pub glue: u8,
    /// The number of reductions that the clause survives without being used in a conflict analysis.
    pub lifetime: u8,
    /// Whether vivification has tried to shorten the clause.
    pub is_vivified: bool,
}

impl ClauseInfo {
    pub(crate) fn new(kind: ClauseKind, glue: usize) -> Self {
        Self { kind, glue: glue.min(u8::MAX.into()) as u8, lifetime: 1, is_vivified: false }
    }

    #[inline]
    fn to_word(self) -> Lit {
        let bytes = [self.kind as u8, self.glue, self.lifetime, self.is_vivified.into()];
        Lit::from_code(u32::from_le_bytes(bytes) as usize)
    }

    #[inline]
    fn from_word(word: Lit) -> Self {
        let [kind, glue, lifetime, is_vivified] = (word.code() as u32).to_le_bytes();
        let kinds = [ClauseKind::Original, ClauseKind::Learned, ClauseKind::ReasonOnly, ClauseKind::Deleted];
        Self { kind: kinds[usize::from(kind) % kinds.len()], glue, lifetime, is_vivified: is_vivified != 0 }
    }
}

/// Clauses in the order of their creation. Indexing by a [`ClauseRef`] gives the literals.
#[derive(Clone, Default)]
pub(crate) struct ClauseArena {
    /// Header words are stored as literal codes.
    words: Vec<Lit>,
}

impl ClauseArena {
    pub(crate) fn with_capacity(clause_count: usize, literal_count: usize) -> Self {
        Self { words: allocate_buffer(HEADER_WORDS * clause_count + literal_count) }
    }

    /// The size of the arena, including headers and deleted clauses.
    pub(crate) fn word_count(&self) -> usize {
        self.words.len()
    }

    #[inline]
    pub(crate) fn push(&mut self, lits: &[Lit], info: ClauseInfo) -> Result<ClauseRef, Stop> {
        let clause = self.end();
        if clause.position() + lits.len() >= MAX_WORDS {
            return Err(Stop::limit(
                "this engine requires fewer than 2^31 literals, counting two more for each clause",
            ));
        }
        self.words.extend([Lit::from_code(lits.len()), info.to_word()]);
        self.words.extend_from_slice(lits);
        Ok(clause)
    }

    #[inline]
    pub(super) fn lits_mut(&mut self, clause: ClauseRef) -> &mut [Lit] {
        let len = self.words[clause.position() - HEADER_WORDS].code();
        &mut self.words[clause.position()..clause.position() + len]
    }

    /// Starts loading the clause at `position` into the cache.
    #[inline]
    pub(super) fn prefetch(&self, position: usize) {
        let _address = self.words.as_ptr().wrapping_add(position).wrapping_sub(HEADER_WORDS);
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 processor has SSE, and a prefetch accepts any address.
        unsafe {
            std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(_address.cast());
        }
    }

    #[inline]
    pub(crate) fn info(&self, clause: ClauseRef) -> ClauseInfo {
        ClauseInfo::from_word(self.words[clause.position() - 1])
    }

    #[inline]
    pub(crate) fn update_info(&mut self, clause: ClauseRef, update: impl FnOnce(&mut ClauseInfo)) {
        let mut info = self.info(clause);
        update(&mut info);
        self.words[clause.position() - 1] = info.to_word();
    }

    #[inline]
    pub(crate) fn is_deleted(&self, clause: ClauseRef) -> bool {
        self.info(clause).kind == ClauseKind::Deleted
    }

    pub(crate) fn mark_deleted(&mut self, clause: ClauseRef) {
        self.update_info(clause, |info| info.kind = ClauseKind::Deleted);
    }

    /// The reference that the next clause will get.
    #[inline]
    pub(crate) fn end(&self) -> ClauseRef {
        ClauseRef::from_position(self.words.len() + HEADER_WORDS)
    }

    /// The clause that follows `clause`, or [`ClauseArena::end`].
    #[inline]
    pub(crate) fn get_next(&self, clause: ClauseRef) -> ClauseRef {
        ClauseRef::from_position(clause.position() + self[clause].len() + HEADER_WORDS)
    }

    /// The clauses from `first` on, including the deleted ones.
    pub(crate) fn iter_from(&self, first: ClauseRef) -> impl Iterator<Item = ClauseRef> + Clone {
        let filter_end = |clause| Some(clause).filter(|&clause| clause < self.end());
        std::iter::successors(filter_end(first), move |&clause| filter_end(self.get_next(clause)))
    }

    /// The clauses of one `kind`.
    pub(crate) fn iter_kind(&self, kind: ClauseKind) -> impl Iterator<Item = ClauseRef> + Clone {
        self.iter_from(ClauseRef::FIRST).filter(move |&clause| self.info(clause).kind == kind)
    }

    /// Removes the deleted clauses from `first` on. Calls `on_move` with the old and new reference of every other one.
    pub(super) fn compact(&mut self, first: ClauseRef, mut on_move: impl FnMut(&Self, ClauseRef, ClauseRef)) {
        let (mut source, mut target) = (first, first);
        while source < self.end() {
            let next = self.get_next(source);
            if !self.is_deleted(source) {
                let words = source.position() - HEADER_WORDS..next.position() - HEADER_WORDS;
                self.words.copy_within(words, target.position() - HEADER_WORDS);
                on_move(self, source, target);
                target = self.get_next(target);
            }
            source = next;
        }
        self.words.truncate(target.position() - HEADER_WORDS);
    }
}

impl Index<ClauseRef> for ClauseArena {
    type Output = [Lit];

    #[inline]
    fn index(&self, clause: ClauseRef) -> &[Lit] {
        let len = self.words[clause.position() - HEADER_WORDS].code();
        &self.words[clause.position()..clause.position() + len]
    }
}
