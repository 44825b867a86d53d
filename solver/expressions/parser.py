"""Parses an expression into terms in postfix order."""

import re
from dataclasses import dataclass
from functools import lru_cache
from math import isfinite, radians
from typing import Literal

from ..errors import TrunnionError
from .vocabulary import CONSTANTS, FUNCTIONS, MEASURES, OF_JOINTS, REPORT, TIME

MAX_LENGTH = 2000
MAX_NESTING = 40

_TOKEN = re.compile(
    r"""\s*(?:(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?(?:[dD]\b|°)?)
    |(?P<word>[^\W\d]\w*(?:\.\w+)*)
    |(?P<quoted>"[^"]*"|'[^']*')
    |(?P<symbol>\*\*|<=|>=|[-+*/^%<>(),])
    |(?P<end>\Z)|(?P<stray>.))""",
    re.VERBOSE | re.DOTALL,
)
# How tightly each operator binds.
_OPERATORS = {
    "<": 1,
    ">": 1,
    "<=": 1,
    ">=": 1,
    "+": 2,
    "-": 2,
    "*": 3,
    "/": 3,
    "%": 3,
    "^": 5,
    "**": 5,
}
_SIGN_BINDING = 4
_SYNONYMS = {"^": "pow", "**": "pow", "%": "mod"}


@dataclass(frozen=True)
class Word:
    text: str
    start: int
    stop: int


@dataclass(frozen=True)
class Term:
    """Takes `count` values off the stack and leaves one. A table is a variable with arguments."""

    kind: Literal["number", "time", "variable", "function", "measure"]
    word: Word
    count: int = 0
    value: float = 0.0
    names: tuple[Word, ...] = ()  # a measure's


def refusal(text: str, place: int, problem: str) -> TrunnionError:
    near = text[place : place + 20]
    where = f"at character {place + 1} ({near!r})" if near.strip() else "at the end"
    return TrunnionError(f"{where}: {problem}")


@lru_cache(maxsize=512)
def parse(text: str) -> tuple[Term, ...]:
    if len(text) > MAX_LENGTH:
        raise refusal(text, MAX_LENGTH, f"an expression can have at most {MAX_LENGTH:,} characters")
    return _Parser(text).whole()


def names_in(text: str) -> list[tuple[str, Word]]:
    """The names that it uses, each after its role: "variable", "marker", "joint" or "element"."""
    found = []
    for term in parse(text):
        if term.kind == "variable":
            found.append(("variable", term.word))
        elif term.kind == "measure" and term.word.text in (*OF_JOINTS, REPORT):
            found.append(("element" if term.word.text == REPORT else "joint", term.names[0]))
        else:
            found += [("marker", name) for name in term.names]
    return found


class _Parser:
    def __init__(self, text: str) -> None:
        self._text = text
        self._terms: list[Term] = []
        self._kind, self._word = "", Word("", 0, 0)
        self._next()

    def whole(self) -> tuple[Term, ...]:
        self._expression(0, 0)
        if self._kind != "end":
            raise self._refusal("an operator or the end belongs here")
        return tuple(self._terms)

    def _refusal(self, problem: str, word: Word | None = None) -> TrunnionError:
        return refusal(self._text, (word or self._word).start, problem)

    def _next(self) -> Word:
        """Returns the word that it passes."""
        passed = self._word
        match = _TOKEN.match(self._text, passed.stop)
        assert match is not None and match.lastgroup is not None
        self._kind = match.lastgroup
        text = match[self._kind]
        self._word = Word(text[1:-1] if self._kind == "quoted" else text, *match.span(self._kind))
        if self._kind == "stray":
            raise self._refusal(
                "a quote is not closed" if text in "\"'" else f"{text!r} has no meaning"
            )
        return passed

    def _sees(self, symbol: str) -> bool:
        return self._kind == "symbol" and self._word.text == symbol

    def _expect(self, symbol: str) -> None:
        if not self._sees(symbol):
            raise self._refusal(f"{symbol!r} belongs here")
        self._next()

    def _function(self, name: str, word: Word, count: int) -> None:
        self._terms.append(Term("function", Word(name, word.start, word.stop), count))

    def _expression(self, binding: int, depth: int) -> None:
        if depth > MAX_NESTING:
            raise self._refusal(f"it is nested more than {MAX_NESTING} deep")
        self._operand(depth)
        while self._kind == "symbol" and _OPERATORS.get(self._word.text, 0) > binding:
            operator = self._next()
            name = _SYNONYMS.get(operator.text, operator.text)
            self._expression(
                _SIGN_BINDING if name == "pow" else _OPERATORS[operator.text], depth + 1
            )
            self._function(name, operator, 2)

    def _operand(self, depth: int) -> None:
        kind = self._kind
        if self._sees("-") or self._sees("+"):
            sign = self._next()
            self._expression(_SIGN_BINDING, depth + 1)
            if sign.text == "-":
                self._function("negative", sign, 1)
        elif self._sees("("):
            self._next()
            self._expression(0, depth + 1)
            self._expect(")")
        elif kind == "number":
            word = self._next()
            value = radians(float(word.text[:-1])) if word.text[-1] in "dD°" else float(word.text)
            if not isfinite(value):
                raise self._refusal("the number is too large", word)
            self._terms.append(Term("number", word, value=value))
        elif kind in ("word", "quoted"):
            self._named(self._next(), kind == "word", depth)
        else:
            raise self._refusal("a number, a name or '(' belongs here")

    def _named(self, word: Word, may_be_built_in: bool, depth: int) -> None:
        known = word.text.lower() if may_be_built_in else ""
        if not self._sees("("):
            if known in CONSTANTS:
                self._terms.append(Term("number", word, value=CONSTANTS[known]))
            else:
                self._terms.append(Term("time" if known == TIME else "variable", word))
            return
        names, count = [], 0
        while count == 0 or self._sees(","):
            self._next()
            count += 1
            if known not in MEASURES:
                self._expression(0, depth + 1)
            elif self._kind in ("word", "quoted"):
                names.append(self._next())
            else:
                raise self._refusal("a name belongs here, in quotes if it has spaces")
        self._expect(")")
        least, most = (FUNCTIONS | MEASURES).get(known, (count, count))
        if not least <= count <= most:
            wanted = f"{least}" if least == most else f"{least} to {most}"
            raise self._refusal(f"{word.text} takes {wanted} arguments, not {count}", word)
        if known in MEASURES:
            self._terms.append(
                Term("measure", Word(known, word.start, word.stop), names=tuple(names))
            )
        elif known in FUNCTIONS:
            self._function(known, word, count)
        else:
            self._terms.append(Term("variable", word, count))
