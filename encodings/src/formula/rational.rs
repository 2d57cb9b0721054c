//! Exact rational numbers, for weighted counts.
//!
//! A weighted count can have millions of digits, where a greatest common divisor takes minutes. So, unlike those of
//! `num-rational`, these fractions are not reduced after each operation.

use std::cmp::Ordering;
use std::fmt;
use std::ops::{Add, Mul};
use std::str::FromStr;

use num_bigint::{BigInt, BigUint, Sign};
use num_integer::Integer;

/// The maximum magnitude of an exponent, beyond which a few characters of input would need megabytes.
const MAX_EXPONENT: u32 = 100_000;

/// A fraction of arbitrary precision. It is written as a decimal if that is finite, and otherwise as `1/3`.
#[derive(Clone, Debug)]
pub struct Rational {
    pub(super) numerator: BigInt,
    /// Positive.
    pub(super) denominator: BigInt,
}

impl Rational {
    /// The number as an integer, if it is one.
    pub fn to_integer(&self) -> Option<BigInt> {
        let (quotient, remainder) = self.numerator.div_rem(&self.denominator);
        (remainder.bits() == 0).then_some(quotient)
    }

    /// Parses a decimal with an optional exponent, or a power such as `2**10`.
    fn parse_term(text: &str) -> Option<Self> {
        let parse_digits =
            |digits: &str| digits.bytes().all(|byte| byte.is_ascii_digit()).then(|| digits.parse::<BigInt>().ok())?;
        let parse_exponent = |text: &str| text.parse::<i32>().ok().filter(|value| value.unsigned_abs() <= MAX_EXPONENT);
        if let Some(exponent) = text.strip_prefix("2**") {
            return Some((BigInt::from(1) << u32::try_from(parse_exponent(exponent)?).ok()?).into());
        }
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let magnitude = mantissa.strip_prefix(['-', '+']).unwrap_or(mantissa);
        let (whole, fraction) = magnitude.split_once('.').unwrap_or((magnitude, ""));
        let digits = parse_digits(&[whole, fraction].concat())?;
        let exponent = parse_exponent(exponent)?.checked_sub(fraction.len().try_into().ok()?)?;
        let (digits, power) =
            (if mantissa.starts_with('-') { -digits } else { digits }, BigInt::from(10).pow(exponent.unsigned_abs()));
        Some(if exponent < 0 { Self { numerator: digits, denominator: power } } else { (digits * power).into() })
    }
}

impl<T> From<T> for Rational
where
    BigInt: From<T>,
{
    fn from(integer: T) -> Self {
        Self { numerator: integer.into(), denominator: 1.into() }
    }
}

impl FromStr for Rational {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (dividend, divisor) = text.split_once('/').unwrap_or((text, "1"));
        let divisor = Self::parse_term(divisor).filter(|divisor| divisor.numerator.sign() == Sign::Plus);
        let (dividend, divisor) =
            Self::parse_term(dividend).zip(divisor).ok_or("expected a number such as 0.25, 2.5e-3 or 1/3")?;
        Ok(&dividend * &Self { numerator: divisor.denominator, denominator: divisor.numerator })
    }
}

impl fmt::Display for Rational {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        // A finite decimal has at most as many fractional digits as the denominator has factors 2, or factors 5.
        let two_count = self.denominator.trailing_zeros().unwrap_or(0);
        let scale = two_count.max((self.denominator.bits() - two_count) / 2) as usize;
        let scaled = self.numerator.magnitude() * BigUint::from(10u32).pow(scale as u32);
        let (digits, remainder) = scaled.div_rem(self.denominator.magnitude());
        if remainder.bits() != 0 {
            let divisor = self.numerator.gcd(&self.denominator);
            return write!(f, "{}/{}", &self.numerator / &divisor, &self.denominator / &divisor);
        }
        let digits = digits.to_string();
        let digits = "0".repeat((scale + 1).saturating_sub(digits.len())) + &digits;
        let (whole, fraction) = digits.split_at(digits.len() - scale);
        let (sign, fraction) =
            (if self.numerator.sign() == Sign::Minus { "-" } else { "" }, fraction.trim_end_matches('0'));
        write!(f, "{sign}{whole}{}{fraction}", if fraction.is_empty() { "" } else { "." })
    }
}

impl Add for &Rational {
    type Output = Rational;

    fn add(self, other: Self) -> Rational {
        let divisor = self.denominator.gcd(&other.denominator);
        let (own_factor, other_factor) = (&other.denominator / &divisor, &self.denominator / &divisor);
        let numerator = &self.numerator * &own_factor + &other.numerator * other_factor;
        Rational { numerator, denominator: &self.denominator * own_factor }
    }
}

impl Mul for &Rational {
    type Output = Rational;

    fn mul(self, other: Self) -> Rational {
        Rational { numerator: &self.numerator * &other.numerator, denominator: &self.denominator * &other.denominator }
    }
}

impl Ord for Rational {
    fn cmp(&self, other: &Self) -> Ordering {
        (&self.numerator * &other.denominator).cmp(&(&other.numerator * &self.denominator))
    }
}

impl PartialOrd for Rational {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Rational {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Rational {}
