"""The syntax trees of routines."""

import ast
import linecache
from collections.abc import Callable
from functools import cache
from typing import Any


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
    """Plain arithmetic and then a result, which is quicker in place than called."""
    *steps, last = statements_of(definition)
    has_arrays = any(isinstance(each, ast.Slice | ast.MatMult) for each in ast.walk(definition))
    is_plain = all(isinstance(each, ast.Assign) for each in steps)
    return is_plain and isinstance(last, ast.Return) and not has_arrays
