#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    Pow,
}

impl Op {
    /// Operators with a higher precedence bind tighter.
    pub fn precedence(self) -> u8 {
        match self {
            Self::Add | Self::Sub => 1,
            Self::Mul | Self::Div | Self::Rem => 2,
            Self::Pow => 3,
        }
    }
}

#[derive(Debug)]
pub enum Expr {
    Number(i64),
    Variable(String),
    Negate(Box<Expr>),
    Binary(Op, Box<Expr>, Box<Expr>),
}
