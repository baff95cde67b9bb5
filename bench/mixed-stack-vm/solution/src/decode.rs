//! The encoding of instructions, which mirrors `rulec/opcodes.py`.

use crate::{arith::Binary, Fault};

pub enum Instruction {
    Halt,
    Push(i64),
    Load(u8),
    Store(u8),
    Print,
    Dup,
    Pop,
    /// Jumps count from the end of the instruction.
    Jump(isize),
    JumpIfZero(isize),
    Binary(Binary),
}

pub struct Reader<'a> {
    code: &'a [u8],
    at: usize,
}

impl<'a> Reader<'a> {
    pub fn new(file: &'a [u8]) -> Result<Self, Fault> {
        let code = file.strip_prefix(b"RULE").ok_or(Fault::BadHeader)?;
        Ok(Self { code, at: 0 })
    }

    pub fn jump(&mut self, offset: isize) -> Result<(), Fault> {
        self.at = self.at.checked_add_signed(offset).ok_or(Fault::OutOfCode)?;
        Ok(())
    }

    pub fn instruction(&mut self) -> Result<Instruction, Fault> {
        Ok(match self.byte()? {
            0x00 => Instruction::Halt,
            0x01 => Instruction::Push(i16::from_le_bytes(self.take()?).into()),
            0x02 => Instruction::Load(self.byte()?),
            0x03 => Instruction::Store(self.byte()?),
            0x04 => Instruction::Print,
            0x05 => Instruction::Jump(self.byte()?.into()),
            0x06 => Instruction::JumpIfZero(self.byte()?.into()),
            0x07 => Instruction::Push(i64::from_le_bytes(self.take()?)),
            0x08 => Instruction::Jump(i32::from_le_bytes(self.take()?) as isize),
            0x09 => Instruction::JumpIfZero(i32::from_le_bytes(self.take()?) as isize),
            0x0A => Instruction::Dup,
            0x0B => Instruction::Pop,
            0x10 => Instruction::Binary(Binary::Add),
            0x11 => Instruction::Binary(Binary::Sub),
            0x12 => Instruction::Binary(Binary::Mul),
            0x13 => Instruction::Binary(Binary::Div),
            0x14 => Instruction::Binary(Binary::Mod),
            0x15 => Instruction::Binary(Binary::Less),
            0x16 => Instruction::Binary(Binary::Greater),
            0x17 => Instruction::Binary(Binary::Equal),
            other => return Err(Fault::BadOpcode(other)),
        })
    }

    fn byte(&mut self) -> Result<u8, Fault> {
        self.take().map(|[byte]| byte)
    }

    fn take<const N: usize>(&mut self) -> Result<[u8; N], Fault> {
        let rest = self.code.get(self.at..).ok_or(Fault::OutOfCode)?;
        self.at += N;
        rest.first_chunk().copied().ok_or(Fault::OutOfCode)
    }
}
