"""The encoding of instructions, which mirrors src/decode.rs."""

from enum import IntEnum

HEADER = b"RULE"


class Op(IntEnum):
    HALT = 0x00
    PUSH = 0x01
    LOAD = 0x02
    STORE = 0x03
    PRINT = 0x04
    JUMP = 0x05
    JUMP_IF_ZERO = 0x06
    PUSH_WIDE = 0x07
    FAR_JUMP = 0x08
    FAR_JUMP_IF_ZERO = 0x09
    DUP = 0x0A
    POP = 0x0B
    ADD = 0x10
    SUB = 0x11
    MUL = 0x12
    DIV = 0x13
    MOD = 0x14
    LESS = 0x15
    GREATER = 0x16
    EQUAL = 0x17


# The struct format of each operand. Jumps count from the instruction's end.
OPERANDS = {
    Op.PUSH: "<h",
    Op.LOAD: "<B",
    Op.STORE: "<B",
    Op.JUMP: "<B",
    Op.JUMP_IF_ZERO: "<B",
    Op.PUSH_WIDE: "<q",
    Op.FAR_JUMP: "<i",
    Op.FAR_JUMP_IF_ZERO: "<i",
}
