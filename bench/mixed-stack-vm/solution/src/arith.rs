use crate::Fault;

#[derive(Clone, Copy)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Mod,
    Less,
    Greater,
    Equal,
}

/// Whether Rust's truncating `a / b` lands above the exact quotient.
fn rounds_up(a: i64, b: i64) -> bool {
    a.wrapping_rem(b) != 0 && (a < 0) != (b < 0)
}

impl Binary {
    pub fn apply(self, a: i64, b: i64) -> Result<i64, Fault> {
        let result = match self {
            Self::Div | Self::Mod if b == 0 => return Err(Fault::DivisionByZero),
            Self::Add => a.checked_add(b),
            Self::Sub => a.checked_sub(b),
            Self::Mul => a.checked_mul(b),
            Self::Div => a.checked_div(b).map(|q| q - i64::from(rounds_up(a, b))),
            Self::Mod => Some(a.wrapping_rem(b) + if rounds_up(a, b) { b } else { 0 }),
            Self::Less => Some((a < b).into()),
            Self::Greater => Some((a > b).into()),
            Self::Equal => Some((a == b).into()),
        };
        result.ok_or(Fault::Overflow)
    }
}
