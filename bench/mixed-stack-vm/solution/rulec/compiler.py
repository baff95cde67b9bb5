"""Compiles assignments, if and while statements and print calls over integers."""

import ast

from .assembler import Assembler, Label
from .errors import CompileError
from .opcodes import Op

_BINARY: dict[type[ast.AST], Op] = {
    ast.Add: Op.ADD,
    ast.Sub: Op.SUB,
    ast.Mult: Op.MUL,
    ast.FloorDiv: Op.DIV,
    ast.Mod: Op.MOD,
    ast.Lt: Op.LESS,
    ast.Gt: Op.GREATER,
    ast.Eq: Op.EQUAL,
}


def compile_source(source: str) -> bytes:
    try:
        tree = ast.parse(source)
    except SyntaxError as error:
        raise CompileError(f"line {error.lineno}: {error.msg}") from error
    compiler = _Compiler()
    compiler.block(tree.body)
    return compiler.out.finish()


class _Compiler:
    def __init__(self) -> None:
        self.out = Assembler()
        self._slots: dict[str, int] = {}
        self._loops: list[tuple[Label, Label]] = []

    def block(self, body: list[ast.stmt]) -> None:
        for node in body:
            self._statement(node)

    def _slot(self, name: str) -> int:
        return self._slots.setdefault(name, len(self._slots))

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                self._expression(value)
                self.out.emit(Op.STORE, self._slot(name))
            case ast.Expr(ast.Call(ast.Name(id="print"), args=[value], keywords=[])):
                self._expression(value)
                self.out.emit(Op.PRINT)
            case ast.If(test=test, body=body, orelse=orelse):
                otherwise, end = Label(), Label()
                self._expression(test)
                self.out.jump(Op.FAR_JUMP_IF_ZERO, otherwise)
                self.block(body)
                self.out.jump(Op.FAR_JUMP, end)
                self.out.place(otherwise)
                self.block(orelse)
                self.out.place(end)
            case ast.While(test=test, body=body, orelse=[]):
                top, end = Label(), Label()
                self.out.place(top)
                self._expression(test)
                self.out.jump(Op.FAR_JUMP_IF_ZERO, end)
                self._loops.append((top, end))
                self.block(body)
                self._loops.pop()
                self.out.jump(Op.FAR_JUMP, top)
                self.out.place(end)
            case ast.Break() | ast.Continue():
                if not self._loops:
                    raise CompileError(f"line {node.lineno}: not in a loop")
                top, end = self._loops[-1]
                self.out.jump(Op.FAR_JUMP, end if isinstance(node, ast.Break) else top)
            case _:
                raise CompileError(f"line {node.lineno}: unsupported statement")

    def _expression(self, node: ast.expr) -> None:
        match node:
            case ast.Constant(value=int(value)):
                self.out.emit(Op.PUSH if value < 2**15 else Op.PUSH_WIDE, value)
            case ast.BoolOp(op=logic, values=[*leading, last]):
                end = Label()
                for operand in leading:
                    self._expression(operand)
                    self.out.emit(Op.DUP)
                    if isinstance(logic, ast.Or):
                        self.out.emit(Op.PUSH, 0)
                        self.out.emit(Op.EQUAL)
                    self.out.jump(Op.FAR_JUMP_IF_ZERO, end)
                    self.out.emit(Op.POP)
                self._expression(last)
                self.out.place(end)
            case ast.Name(id=name):
                self.out.emit(Op.LOAD, self._slot(name))
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                self.out.emit(Op.PUSH, 0)
                self._expression(operand)
                self.out.emit(Op.SUB)
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]) if (
                type(op) in _BINARY
            ):
                self._expression(left)
                self._expression(right)
                self.out.emit(_BINARY[type(op)])
            case _:
                raise CompileError(f"line {node.lineno}: unsupported expression")
