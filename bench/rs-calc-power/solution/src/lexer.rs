use crate::{ast::Op, Error};
use std::{iter::Peekable, str::Chars};

#[derive(Debug, PartialEq, Eq)]
pub enum Token {
    Number(i64),
    Name(String),
    Op(Op),
    Open,
    Close,
}

pub fn tokenize(source: &str) -> Result<Vec<Token>, Error> {
    let mut chars = source.chars().peekable();
    let mut tokens = Vec::new();
    while let Some(c) = chars.next() {
        tokens.push(match c {
            '+' => Token::Op(Op::Add),
            '-' => Token::Op(Op::Sub),
            '*' => Token::Op(Op::Mul),
            '/' => Token::Op(Op::Div),
            '%' => Token::Op(Op::Rem),
            '^' => Token::Op(Op::Pow),
            '(' => Token::Open,
            ')' => Token::Close,
            '0'..='9' => {
                let digits = word(c, &mut chars, char::is_ascii_digit);
                Token::Number(digits.parse().map_err(|_| Error::Overflow)?)
            }
            'a'..='z' | 'A'..='Z' => Token::Name(word(c, &mut chars, char::is_ascii_alphanumeric)),
            _ if c.is_whitespace() => continue,
            _ => return Err(Error::BadCharacter(c)),
        });
    }
    Ok(tokens)
}

fn word(first: char, chars: &mut Peekable<Chars>, belongs: fn(&char) -> bool) -> String {
    let mut text = String::from(first);
    while let Some(c) = chars.next_if(belongs) {
        text.push(c);
    }
    text
}
