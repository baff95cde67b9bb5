use crate::ast::{Expr, Op};
use crate::Error;
use std::collections::HashMap;

pub fn eval(expr: &Expr, variables: &HashMap<String, i64>) -> Result<i64, Error> {
    match expr {
        Expr::Number(n) => Ok(*n),
        Expr::Variable(name) => variables
            .get(name)
            .copied()
            .ok_or_else(|| Error::UnknownVariable(name.clone())),
        Expr::Negate(inner) => eval(inner, variables)?.checked_neg().ok_or(Error::Overflow),
        Expr::Binary(op, left, right) => {
            apply(*op, eval(left, variables)?, eval(right, variables)?)
        }
    }
}

fn apply(op: Op, left: i64, right: i64) -> Result<i64, Error> {
    let result = match op {
        Op::Div | Op::Rem if right == 0 => return Err(Error::DivisionByZero),
        Op::Add => left.checked_add(right),
        Op::Sub => left.checked_sub(right),
        Op::Mul => left.checked_mul(right),
        Op::Div => left.checked_div(right),
        Op::Rem => left.checked_rem(right),
        Op::Pow if right < 0 => return Err(Error::NegativeExponent),
        Op::Pow => {
            // Past 64, only the exponent's parity can change the outcome.
            let exponent = right.min(64 + right % 2);
            left.checked_pow(exponent as u32)
        }
    };
    result.ok_or(Error::Overflow)
}
