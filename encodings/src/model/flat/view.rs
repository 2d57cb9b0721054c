//! Affine views of variables (Schulte and Tack, Constraints 2013).

use std::ops::{Add, Mul, Neg, Not};

use crate::Value;
use crate::model::Domain;
use crate::model::graph::Bounds;

/// `scale` × variable + `offset`; a constant if `scale` is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(Rust, packed(4))]
pub(in crate::model) struct View {
    variable: u32,
    pub scale: Value,
    pub offset: Value,
}

impl View {
    pub(crate) const FALSE: Self = Self::constant(0);
    pub(crate) const TRUE: Self = Self::constant(1);

    pub(crate) fn new(variable: usize) -> Self {
        Self { variable: variable as u32, scale: 1, offset: 0 }
    }

    pub(crate) const fn constant(value: Value) -> Self {
        Self { variable: u32::MAX, scale: 0, offset: value }
    }

    /// The index of the variable; larger than every index for a constant.
    pub(crate) fn variable(self) -> usize {
        self.variable as usize
    }

    pub(crate) fn is_constant(self) -> bool {
        self.variable == u32::MAX
    }

    pub(crate) fn to_constant(self) -> Option<Value> {
        self.is_constant().then_some(self.offset)
    }

    /// The view's value when its variable is `value`.
    pub(crate) fn apply(self, value: Value) -> Value {
        self.scale * value + self.offset
    }

    /// The variable's value when the view, which is not constant, is `value`.
    pub(crate) fn invert(self, value: Value) -> Option<Value> {
        let (min, max) = self.invert_bounds((value, value));
        (min == max).then_some(min)
    }

    /// The bounds on the variable that keep the view, which is not constant, within `min` and `max`.
    pub(crate) fn invert_bounds(self, (min, max): Bounds) -> Bounds {
        let (min, max) =
            (min.saturating_sub(self.offset).max(-Value::MAX), max.saturating_sub(self.offset).max(-Value::MAX));
        let (min, max) = if self.scale > 0 { (min, max) } else { (-max, -min) };
        match self.scale.abs() {
            1 => (min, max),
            divisor => (-(-min).div_euclid(divisor), max.div_euclid(divisor)),
        }
    }

    /// The values of the variable for which the view, which is not constant, is in `domain`.
    pub(crate) fn invert_domain(self, domain: &Domain) -> Domain {
        Domain::from_intervals(domain.intervals().iter().map(|&interval| self.invert_bounds(interval)))
    }

    pub(crate) fn checked_mul(self, factor: Value) -> Option<Self> {
        let variable = if factor == 0 { u32::MAX } else { self.variable };
        Some(Self { variable, scale: self.scale.checked_mul(factor)?, offset: self.offset.checked_mul(factor)? })
    }
}

impl Add<Value> for View {
    type Output = Self;

    fn add(self, value: Value) -> Self {
        Self { offset: self.offset + value, ..self }
    }
}

impl Mul<Value> for View {
    type Output = Self;

    fn mul(self, factor: Value) -> Self {
        let variable = if factor == 0 { u32::MAX } else { self.variable };
        Self { variable, scale: self.scale * factor, offset: self.offset * factor }
    }
}

impl Neg for View {
    type Output = Self;

    fn neg(self) -> Self {
        Self { scale: -self.scale, offset: -self.offset, ..self }
    }
}

impl Not for View {
    type Output = Self;

    fn not(self) -> Self {
        -self + 1
    }
}

/// The greatest common divisor, which is not negative.
pub(in crate::model) fn compute_gcd(mut a: Value, mut b: Value) -> Value {
    while b != 0 && a != 1 {
        (a, b) = (b, a % b);
    }
    a.abs()
}
