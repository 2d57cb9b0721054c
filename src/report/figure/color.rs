//! Colors that readers with a color-vision deficiency can tell apart.
//!
//! The hues are those of Okabe and Ito's Color Universal Design palette.

use std::fmt;

use crate::report::AtomRole;

/// A color, as `0xRRGGBB`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Color(u32);

impl Color {
    /// Near-black, for text, outlines and pieces.
    pub const NEAR_BLACK: Self = Self(0x22_26_2b);
    /// Lines and text of lesser importance.
    pub const GRAY: Self = Self(0x8a_91_99);
    /// Unassigned elements, and the dark squares of a board.
    pub const LIGHT_GRAY: Self = Self(0xd5_d9_de);
    /// The background.
    pub const WHITE: Self = Self(0xff_ff_ff);
    /// Vermilion, which unlike pure red does not turn black for a protanope.
    pub const RED: Self = Self(0xd5_4a_00);
    /// A dark blue.
    pub const BLUE: Self = Self(0x00_72_b2);
    /// A yellow much lighter than [`Color::RED`].
    pub const GOLD: Self = Self(0xf5_d0_33);
    /// A bluish green.
    pub const GREEN: Self = Self(0x00_9e_73);

    /// The background of cells in conflict.
    pub(crate) const PALE_RED: Self = Self(0xf8_c4_ab);
    /// The background of the cells of a reason clause.
    pub(crate) const PALE_GOLD: Self = Self(0xfb_ec_ad);
    /// The background of a map.
    pub(crate) const SEA: Self = Self(0xcb_e4_ee);

    /// The number of colors of [`Color::from_index`] that differ in hue.
    pub const PALETTE_SIZE: usize = 8;

    const PALETTE: [Self; Self::PALETTE_SIZE] = [
        Self::BLUE,
        Self::GOLD,
        Self::RED,
        Self(0x8f_d0_f5),
        Self::GREEN,
        Self(0xcc_79_a7),
        Self(0x33_22_66),
        Self(0xe6_9f_00),
    ];

    /// Color number `index`, from 0. After the first eight, the same hues return in other
    /// shades, so a picture with more colors should also label them.
    pub fn from_index(index: usize) -> Self {
        let hue = Self::PALETTE[index % Self::PALETTE_SIZE];
        let cycle = index / Self::PALETTE_SIZE;
        let tint = if cycle % 2 == 1 { Self::WHITE } else { Self::NEAR_BLACK };
        // Steps of the golden ratio never repeat a shade.
        hue.mix_with(tint, 0.7 * (cycle as f64 * 0.618_034).fract())
    }

    /// The color of a piece or digit in a trace.
    pub(crate) fn from_role(role: AtomRole) -> Self {
        match role {
            AtomRole::Decided | AtomRole::DecidedFalse => Self::BLUE,
            AtomRole::Implied => Self::GREEN,
            AtomRole::Eliminated => Self::GRAY,
            AtomRole::Rejected => Self::RED,
        }
    }

    /// Linear interpolation from this color to `other`, by `fraction` from 0 to 1.
    pub fn mix_with(self, other: Self, fraction: f64) -> Self {
        let (from, to) = (self.to_channels(), other.to_channels());
        let mix = |i: usize| (from[i] + (to[i] - from[i]) * fraction).round() as u8;
        Self(u32::from_be_bytes([0, mix(0), mix(1), mix(2)]))
    }

    /// The text color with the higher contrast on this background.
    pub fn pick_contrast_color(self) -> Self {
        let [red, green, blue] = self.to_channels();
        let luma = 0.299 * red + 0.587 * green + 0.114 * blue;
        if luma > 128.0 { Self::NEAR_BLACK } else { Self::WHITE }
    }

    fn to_channels(self) -> [f64; 3] {
        let [_, red, green, blue] = self.0.to_be_bytes();
        [red, green, blue].map(f64::from)
    }
}

impl fmt::Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:06x}", self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn from_index_returns_distinct_colors() {
        let distinct: std::collections::HashSet<_> = (0..200).map(|i| Color::from_index(i).0).collect();
        assert_eq!(distinct.len(), 200);
    }
}
