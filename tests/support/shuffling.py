"""Makes the planner order its state otherwise, as a later version might."""

from dataclasses import replace
from random import Random

from trunnion.solver.mechanism.topology import spanning_tree
from trunnion.solver.model import builder
from trunnion.solver.model.planner import ElementPlanner
from trunnion.solver.spatial.values import GROUND


def shuffle_states(monkeypatch):
    """The links, the auxiliary states and the discrete states. Returns a list of what has moved."""
    moved = []

    def shuffled(kind, items):
        order = Random(0).sample(list(items), len(items))
        order = order[::-1] if order == list(items) else order
        moved.extend([kind] * (order != list(items)))
        return order

    def shuffled_tree(*given):
        tree = spanning_tree(*given)
        waiting, branches = Random(0).sample(tree.branches, len(tree.branches)), []
        while waiting:
            reached = {GROUND, *(each.body for each in branches)}
            branches.append(next(each for each in waiting if each.parent in reached))
            waiting.remove(branches[-1])
        moved.extend(["links"] * (tuple(branches) != tree.branches))
        return replace(tree, branches=tuple(branches))

    class ShuffledPlanner(ElementPlanner):
        def __init__(self, *given):
            plain = ElementPlanner(*given)
            self._auxiliaries = shuffled("auxiliary", plain.auxiliaries)
            self._discretes = shuffled("discrete", plain.discretes)
            super().__init__(*given)
            self.auxiliaries = {name: plain.auxiliaries[name] for name in self._auxiliaries}
            self.discretes = self._discretes

        def auxiliary(self, unit, *name):
            return self._auxiliaries.index(name)

        def discrete(self, *name):
            return self._discretes.index(name)

    monkeypatch.setattr(builder, "spanning_tree", shuffled_tree)
    monkeypatch.setattr(builder, "ElementPlanner", ShuffledPlanner)
    return moved
