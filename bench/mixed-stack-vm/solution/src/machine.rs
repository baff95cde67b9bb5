use crate::decode::{Instruction, Reader};
use crate::Fault;

/// Runs a compiled file, passing each printed value to `print`.
pub fn run(file: &[u8], mut print: impl FnMut(i64)) -> Result<(), Fault> {
    let mut reader = Reader::new(file)?;
    let mut stack = Vec::new();
    let mut slots = [None; 256];
    loop {
        match reader.instruction()? {
            Instruction::Halt => return Ok(()),
            Instruction::Push(value) => stack.push(value),
            Instruction::Load(slot) => {
                stack.push(slots[usize::from(slot)].ok_or(Fault::Unassigned)?)
            }
            Instruction::Store(slot) => slots[usize::from(slot)] = Some(pop(&mut stack)?),
            Instruction::Print => print(pop(&mut stack)?),
            Instruction::Dup => stack.push(*stack.last().ok_or(Fault::EmptyStack)?),
            Instruction::Pop => {
                pop(&mut stack)?;
            }
            Instruction::Jump(offset) => reader.jump(offset)?,
            Instruction::JumpIfZero(offset) => {
                if pop(&mut stack)? == 0 {
                    reader.jump(offset)?;
                }
            }
            Instruction::Binary(op) => {
                let right = pop(&mut stack)?;
                let left = pop(&mut stack)?;
                stack.push(op.apply(left, right)?);
            }
        }
    }
}

fn pop(stack: &mut Vec<i64>) -> Result<i64, Fault> {
    stack.pop().ok_or(Fault::EmptyStack)
}
