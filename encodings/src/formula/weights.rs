//! The literal weights of weighted model counting.

use itertools::Itertools;
use num_bigint::{BigInt, Sign};
use num_integer::Integer;

use super::{Model, Rational, Var};

/// A weight for each literal, and a constant multiplier. The weight of a model is the product of the multiplier and the
/// weights of its true literals.
///
/// Counters use integers: each variable's two weights are divided by a common factor, and [`Weights::unit`] is the
/// product of those factors.
#[derive(Clone, Debug)]
pub struct Weights {
    /// The weights of the positive and the negative literal of each listed variable. All other literals weigh 1.
    declared: Vec<(Var, [Rational; 2])>,
    multiplier: Rational,
    scaled: Vec<(Var, [BigInt; 2])>,
    unit: Rational,
    is_weighted: bool,
}

impl Weights {
    /// `declared` has distinct projection variables, each with the weights of its positive and its negative literal.
    pub fn new(declared: Vec<(Var, [Rational; 2])>, multiplier: Rational) -> Self {
        let (mut scaled, mut factors) = (Vec::new(), vec![multiplier.clone()]);
        for (var, [positive, negative]) in &declared {
            let denominator = positive.denominator.lcm(&negative.denominator);
            let numerators = [positive, negative].map(|weight| &denominator / &weight.denominator * &weight.numerator);
            let divisor = numerators[0].gcd(&numerators[1]).max(1.into());
            let pair = numerators.map(|numerator| numerator / &divisor);
            if pair != [1.into(), 1.into()] {
                scaled.push((*var, pair));
            }
            factors.push(Rational { numerator: divisor, denominator });
        }
        let unit = factors.into_iter().tree_reduce(|a, b| &a * &b).expect("the multiplier is a factor");
        Self { declared, multiplier, scaled, unit, is_weighted: true }
    }

    /// Weights that only multiply the count. It remains an unweighted count if `multiplier` is a natural number.
    pub fn from_multiplier(multiplier: Rational) -> Self {
        let is_natural = multiplier.to_integer().is_some_and(|integer| integer.sign() != Sign::Minus);
        Self { is_weighted: !is_natural, ..Self::new(Vec::new(), multiplier) }
    }

    /// Whether the count is a weighted count, instead of a number of models.
    pub fn is_weighted(&self) -> bool {
        self.is_weighted
    }

    /// Whether a model can have a negative weight, so that a partial sum is no lower bound.
    pub fn has_negative_weight(&self) -> bool {
        let mut weights = self.scaled.iter().flat_map(|(_, pair)| pair).chain([&self.unit.numerator]);
        weights.any(|weight| weight.sign() == Sign::Minus)
    }

    /// The weights as they were passed to [`Weights::new`].
    pub fn declared(&self) -> &[(Var, [Rational; 2])] {
        &self.declared
    }

    /// The constant factor of every model's weight.
    pub fn multiplier(&self) -> &Rational {
        &self.multiplier
    }

    /// The integer weights of the positive and the negative literal, for the variables where they are not both 1.
    pub fn scaled(&self) -> &[(Var, [BigInt; 2])] {
        &self.scaled
    }

    /// The weight of a model whose integer weights have the product 1.
    pub fn unit(&self) -> &Rational {
        &self.unit
    }

    /// The weight of `model`, as a multiple of [`Weights::unit`].
    pub fn weigh_model(&self, model: &Model) -> BigInt {
        self.scaled.iter().map(|(var, pair)| &pair[usize::from(model.is_true(var.lit(false)))]).product()
    }

    /// The DIMACS comments that state these weights, without the leading `c`.
    pub fn to_comments(&self) -> impl Iterator<Item = String> {
        let literal_comments = self.declared.iter().flat_map(|(var, [positive, negative])| {
            let number = var.index() + 1;
            [format!("p weight {number} {positive} 0"), format!("p weight -{number} {negative} 0")]
        });
        let multiplier = (self.multiplier != 1.into()).then(|| format!("MUST MULTIPLY BY {} 0", self.multiplier));
        self.is_weighted.then(|| "t pwmc".to_owned()).into_iter().chain(literal_comments).chain(multiplier)
    }
}
