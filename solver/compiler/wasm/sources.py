"""The syntax trees of routines."""

import ast
import linecache
from collections.abc import Callable
from functools import cache
from typing import Any

MOST_NODES = 150  # of a routine with branches that is short


@cache
def _definitions(filename: str) -> dict[str, ast.FunctionDef]:
    tree = ast.parse("".join(linecache.getlines(filename)))
    return {each.name: each for each in tree.body if isinstance(each, ast.FunctionDef)}


def definition_of(routine: Callable[..., Any]) -> ast.FunctionDef:
    return _definitions(routine.__code__.co_filename)[routine.__name__]


def statements_of(definition: ast.FunctionDef) -> list[ast.stmt]:
    return definition.body[1:] if ast.get_docstring(definition) else definition.body


@cache
def is_short(definition: ast.FunctionDef) -> bool:
    """So that it is quicker in place than called. It may return only at its end."""
    *steps, last = statements_of(definition)
    nodes = list(ast.walk(definition))
    if any(isinstance(each, ast.Return) and each is not last for each in nodes):
        return False
    if any(isinstance(each, ast.Slice | ast.MatMult | ast.For | ast.While) for each in nodes):
        return False
    is_plain = isinstance(last, ast.Return) and all(isinstance(each, ast.Assign) for each in steps)
    return is_plain or len(nodes) <= MOST_NODES
