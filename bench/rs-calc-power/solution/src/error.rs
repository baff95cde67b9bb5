use std::fmt;

/// Why an expression has no value.
#[derive(Debug, PartialEq, Eq)]
pub enum Error {
    BadCharacter(char),
    UnexpectedToken,
    UnexpectedEnd,
    UnknownVariable(String),
    DivisionByZero,
    NegativeExponent,
    Overflow,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BadCharacter(c) => write!(f, "bad character {c:?}"),
            Self::UnexpectedToken => f.write_str("unexpected token"),
            Self::UnexpectedEnd => f.write_str("unexpected end of input"),
            Self::UnknownVariable(name) => write!(f, "unknown variable {name}"),
            Self::DivisionByZero => f.write_str("division by zero"),
            Self::NegativeExponent => f.write_str("negative exponent"),
            Self::Overflow => f.write_str("overflow"),
        }
    }
}

impl std::error::Error for Error {}
