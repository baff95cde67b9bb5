"""Finds the statements of a file that can run, from its compiled code."""

from __future__ import annotations

import ast
import dis
import io
import tokenize
from collections.abc import Iterator
from types import CodeType

LAYOUT = (tokenize.COMMENT, tokenize.NL, tokenize.INDENT, tokenize.DEDENT, tokenize.ENCODING, tokenize.ENDMARKER)
DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)


def executable_spans(source: bytes) -> list[tuple[int, int]]:
    """Returns the first and last line of each statement that has code. Of one with a block, only the head counts."""
    tree = ast.parse(source)
    with_code = set(lines_of(compile(tree, "source", "exec", dont_inherit=True))) - set(docstring_lines(tree))
    return [(first, last) for first, last in logical_lines(source) if not with_code.isdisjoint(range(first, last + 1))]


def lines_of(code: CodeType) -> Iterator[int]:
    for _, line in dis.findlinestarts(code):
        if line:
            yield line
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from lines_of(constant)


def docstring_lines(tree: ast.AST) -> Iterator[int]:
    for node in ast.walk(tree):
        if isinstance(node, DOCUMENTED) and ast.get_docstring(node, clean=False) is not None:
            docstring = node.body[0]
            if docstring.lineno != getattr(node, "lineno", 0):
                yield from range(docstring.lineno, (docstring.end_lineno or docstring.lineno) + 1)


def logical_lines(source: bytes) -> Iterator[tuple[int, int]]:
    first = 0
    for token in tokenize.tokenize(io.BytesIO(source).readline):
        if token.type == tokenize.NEWLINE:
            if first:
                yield first, token.start[0]
            first = 0
        elif token.type not in LAYOUT:
            first = first or token.start[0]
