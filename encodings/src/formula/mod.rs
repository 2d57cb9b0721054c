//! Literals, clauses, models, named variables and the encoder.

mod cnf;
mod encoder;
mod lit;
mod model;
mod rational;
mod sink;
mod variables;
mod weights;

pub use cnf::Cnf;
pub use encoder::{Encoder, OptionUsage, Style};
pub use lit::{Lit, MAX_VARIABLES, Var};
pub use model::Model;
pub use rational::Rational;
pub use sink::{ClauseSink, FormulaSize};
pub use variables::{Atom, Family, Variables};
pub use weights::Weights;
