//! Integers in seven-bit groups, least significant first.

#[derive(Debug, PartialEq, Eq)]
pub enum Error {
    Truncated,
    Overflow,
    Padded,
}

/// Appends the shortest encoding of `value`.
pub fn encode(mut value: u64, out: &mut Vec<u8>) {
    while value >= 0x80 {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8);
}

/// Returns the first value in `input` and the number of bytes that it takes.
pub fn decode(input: &[u8]) -> Result<(u64, usize), Error> {
    let mut value = 0;
    for (index, &byte) in input.iter().enumerate() {
        if index == 9 && byte > 1 {
            return Err(Error::Overflow);
        }
        if index > 0 && byte == 0 {
            return Err(Error::Padded);
        }
        value |= u64::from(byte & 0x7f) << (7 * index);
        if byte & 0x80 == 0 {
            return Ok((value, index + 1));
        }
    }
    Err(Error::Truncated)
}
