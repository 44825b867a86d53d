"""All that the meshes say of an assembly, and its parts as they are gathered into rigid groups."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ..spatial.values import UP
from .fits import Fit
from .links import Link
from .shapes import Line, Shape, is_round
from .touches import NO_TOUCH, Touch

SLIM = 3.0  # radii of its fit: a part that reaches no farther is a pin, a nut, a bush or the like

Pair = tuple[int, int]


@dataclass
class Survey:
    shapes: list[Shape]
    touches: dict[Pair, Touch] = field(default_factory=dict)  # by the lower number first
    fits: list[Fit] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    rotors: set[int] = field(default_factory=set)  # gears and cams, which are sure to turn
    shown_only: set[int] = field(default_factory=set)  # coils, which are in no group

    def __post_init__(self) -> None:
        self._leaders = list(range(len(self.shapes)))
        self.members = {part: [part] for part in self._leaders}
        self._apart: dict[int, set[int]] = defaultdict(set)

    def group(self, part: int) -> int:
        return self._leaders[part]

    def touch(self, a: int, b: int) -> Touch:
        found = self.touches.get((min(a, b), max(a, b)), NO_TOUCH)
        return found if a < b else found.reversed()

    def forget(self, a: int, b: int) -> None:
        """What is between these two has been explained."""
        self.touches.pop((min(a, b), max(a, b)), None)

    def are_apart(self, a: int, b: int) -> bool:
        return self.group(b) in self._apart[self.group(a)]

    def keep_apart(self, a: int, b: int) -> None:
        self._apart[self.group(a)].add(self.group(b))
        self._apart[self.group(b)].add(self.group(a))

    def add(self, link: Link) -> None:
        self.links.append(link)
        self.keep_apart(link.a, link.b)

    def fix(
        self, a: int, b: int, reason: str, at: Line | None = None, is_doubtful: bool = False
    ) -> bool:
        """Unless they are one group already, or must move against each other."""
        kept, lost = sorted(
            (self.group(a), self.group(b)), key=lambda each: -len(self.members[each])
        )
        if kept == lost or self.are_apart(a, b):
            return False
        for part in self.members[lost]:
            self._leaders[part] = kept
        self.members[kept] += self.members.pop(lost)
        for other in self._apart.pop(lost, ()):
            self._apart[other].discard(lost)
            self.keep_apart(kept, other)
        smaller = min(self.shapes[a], self.shapes[b], key=lambda each: each.size)
        at = at or Line(smaller.centre, np.array(UP), 0.0)
        self.links.append(Link("fixed", a, b, at.point, at.axis, reason, is_doubtful))
        return True

    def between_groups(self) -> Iterator[tuple[Pair, list[Fit], list[Pair]]]:
        """Each two that meet, with their fits and their touching parts, the first group's first."""
        found: dict[Pair, tuple[list[Fit], list[Pair]]] = defaultdict(lambda: ([], []))
        for fit in self.fits:
            first, second = sorted((self.group(fit.a), self.group(fit.b)))
            found[first, second][0].append(fit)
        for pair in self.touches:
            a, b = sorted(pair, key=self.group)
            found[self.group(a), self.group(b)][1].append((a, b))
        return ((pair, *own) for pair, own in sorted(found.items()) if pair[0] != pair[1])

    def touch_of(self, pairs: list[Pair]) -> Touch:
        return Touch.joined([self.touch(*each) for each in pairs])

    def reaches(self, part: int, line: Line) -> np.ndarray:
        """Of its whole group, as far as the largest parts tell."""
        shapes = sorted(
            (self.shapes[each] for each in self.members[self.group(part)]), key=lambda s: -s.size
        )
        return np.max([each.reaches(line) for each in shapes[:12]], axis=0)

    def area(self, part: int) -> float:
        """Of its whole group."""
        return sum(self.shapes[each].area for each in self.members[self.group(part)])

    def is_slim(self, part: int, fit: Line) -> bool:
        return bool(self.reaches(part, fit).max() < SLIM * fit.radius)

    def is_round(self, part: int, line: Line) -> bool:
        return is_round(self.reaches(part, line))
