"""The one kind of error that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class TrunnionError(Exception):
    """A problem in the user's input. The message is one line, fit to show.

    `items` holds the names of the bodies, joints or other elements at fault, the likeliest first.
    """

    def __init__(self, message: str, items: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.items = tuple(items)


def listed(names: Iterable[str], most: int = 4) -> str:
    """Names as they stand in a sentence: 'a', 'b' and 'c'."""
    quoted = [repr(name) for name in dict.fromkeys(names)]
    if len(quoted) > most:
        quoted[most - 1 :] = [f"{len(quoted) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(quoted[:-1]), *quoted[-1:]]))


def suggestion(word: str, choices: Iterable[str]) -> str:
    """The end of a message about a word that is not among the choices."""
    by_lower_case = {choice.lower(): choice for choice in sorted(choices)}
    near = get_close_matches(word.lower(), by_lower_case, n=1)
    if near:
        return f". Did you mean {by_lower_case[near[0]]!r}?"
    return f". There are only {listed(by_lower_case.values(), 12)}" if by_lower_case else ""
