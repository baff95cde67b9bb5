use crate::ast::{Expr, Op};
use crate::{lexer::Token, Error};
use std::{iter::Peekable, vec::IntoIter};

type Tokens = Peekable<IntoIter<Token>>;

pub fn parse(tokens: Vec<Token>) -> Result<Expr, Error> {
    let mut tokens = tokens.into_iter().peekable();
    let expr = expression(&mut tokens, 0)?;
    match tokens.next() {
        None => Ok(expr),
        Some(_) => Err(Error::UnexpectedToken),
    }
}

fn expression(tokens: &mut Tokens, lowest: u8) -> Result<Expr, Error> {
    let mut left = operand(tokens)?;
    while let Some(&Token::Op(op)) = tokens.peek() {
        if op.precedence() < lowest {
            break;
        }
        tokens.next();
        let right = expression(tokens, op.precedence() + u8::from(op != Op::Pow))?;
        left = Expr::Binary(op, Box::new(left), Box::new(right));
    }
    Ok(left)
}

fn operand(tokens: &mut Tokens) -> Result<Expr, Error> {
    match tokens.next().ok_or(Error::UnexpectedEnd)? {
        Token::Number(n) => Ok(Expr::Number(n)),
        Token::Name(name) => Ok(Expr::Variable(name)),
        Token::Op(Op::Sub) => {
            let inner = expression(tokens, Op::Pow.precedence())?;
            Ok(Expr::Negate(Box::new(inner)))
        }
        Token::Open => {
            let inner = expression(tokens, 0)?;
            match tokens.next().ok_or(Error::UnexpectedEnd)? {
                Token::Close => Ok(inner),
                _ => Err(Error::UnexpectedToken),
            }
        }
        _ => Err(Error::UnexpectedToken),
    }
}
