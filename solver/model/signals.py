"""Plans signals: constants, tables and expressions."""

from ..dynamics import sensors
from ..dynamics.formulas import (
    Apply,
    Formula,
    Integral,
    LookUp,
    Named,
    Operation,
    WholePower,
    integrate,
    keep_awake,
)
from ..dynamics.model import Law
from ..dynamics.signals import Constant, Piecewise, Ramp, SignalSource, curve_in_time
from ..elements.base import Planner
from ..errors import TrunnionError, suggestion
from ..expressions import vocabulary
from ..expressions.parser import Term, parse, refusal
from ..mechanism.scope import Scope
from ..multibody.coordinates import CoordinateName
from ..multibody.joints import Drive, joint_frames
from ..spatial.splines import integral, table_pieces
from ..spatial.values import GROUND, Signal, Table
from .skeleton import Skeleton

_KEEP_AWAKE = Law(keep_awake, (0.02,))  # s, where an expression uses the time or moves a joint
_TIME = Ramp(1.0)


class SignalPlanner:
    def __init__(
        self, skeleton: Skeleton, planner: Planner, reports: dict[tuple[str, str], int]
    ) -> None:
        self._skeleton, self._planner, self._reports = skeleton, planner, reports
        self._scope = Scope(skeleton.mechanism)
        self._planned: dict[str, Named] = {}
        self.variables: list[SignalSource] = []  # every expression in use
        self.origins: list[tuple[str, str]] = []  # each one's owner and text
        self.upkeep: list[Law] = []  # what advances their states
        self.has_prescribed_formula = False
        self.stops: list[float] = []  # times at which an expression plainly changes

    def source(self, signal: Signal, owner: str) -> SignalSource:
        if isinstance(signal, Table):
            return curve_in_time(table_pieces(signal))
        if not isinstance(signal, str):
            return Constant(float(signal))
        if signal not in self._planned:
            formula = self._formula(signal, owner)
            self._planned[signal] = Named(len(self.variables))
            self.variables.append(formula)
            self.origins.append((owner, signal))
        return self._planned[signal]

    def travel(self, drive: Drive, name: CoordinateName) -> SignalSource:
        """The position that a drive prescribes, counted from its start if it gives a speed."""
        if isinstance(drive.position, str) or isinstance(drive.speed, str):
            self.has_prescribed_formula = True
            self.upkeep.append(_KEEP_AWAKE)
        if drive.speed is None:
            return self.source(drive.position or 0.0, name[0])
        if isinstance(drive.speed, Table):
            return curve_in_time(integral(table_pieces(drive.speed)))
        if not isinstance(drive.speed, str):
            return Ramp(float(drive.speed))
        unit = self._skeleton.mechanism.accuracy * self._skeleton.unit(name)
        travelled = Integral(
            self.source(drive.speed, name[0]),
            self._planner.auxiliary(unit, "joints", *name, "travelled"),
        )
        self.upkeep.append(Law(integrate, (travelled,)))
        return travelled

    def _formula(self, text: str, owner: str) -> Formula:
        steps: list[SignalSource | Operation] = []
        for term in parse(text):
            if term.kind == "number":
                steps.append(Constant(term.value))
            elif term.kind == "time":
                steps.append(_TIME)
            elif term.kind == "measure":
                steps.append(self._measure(text, term, owner))
            elif term.kind == "variable":
                self._variable(term, steps)
            else:
                self._function(term, steps)
        if _TIME in steps:
            self.upkeep.append(_KEEP_AWAKE)
        return Formula(tuple(steps))

    def _variable(self, term: Term, steps: list[SignalSource | Operation]) -> None:
        value = self._scope.variables[term.word.text]
        if term.count and steps[-1] is not _TIME:
            assert isinstance(value, Table)
            steps.append(LookUp(Piecewise(table_pieces(value))))
        else:
            steps[len(steps) - term.count :] = [self.source(value, term.word.text)]

    def _function(self, term: Term, steps: list[SignalSource | Operation]) -> None:
        name, last = term.word.text, steps[-term.count :]
        if name == "pow" and isinstance(last[1], Constant) and last[1].value in range(9):
            steps[-1] = WholePower(int(last[1].value))
            return
        if name in ("step", "<", ">", "<=", ">=") and _TIME in last:
            self.stops += [each.value for each in last if isinstance(each, Constant)]
        steps.append(Apply(name, term.count))

    def _measure(self, text: str, term: Term, owner: str) -> SignalSource:
        planner, measure = self._planner, term.word.text
        names = [name.text for name in term.names]
        if measure in vocabulary.OF_JOINTS:
            name = self._skeleton.name(*names)
            return sensors.JointReading(self._skeleton.key(name), measure == "qd")
        if measure == vocabulary.REPORT:
            element, quantity = names
            if (element, quantity) not in self._reports:
                known = [each for name, each in self._reports if name == element]
                problem = (
                    f"{element!r} has no {quantity!r} to offer here{suggestion(quantity, known)}"
                )
                raise TrunnionError(
                    f"{owner!r}: {refusal(text, term.names[1].start, problem)}", [owner]
                )
            return sensors.Reported(self._reports[element, quantity])
        markers = [self._scope.markers[name] for name in [*names, GROUND, GROUND][:3]]
        action, base, reference = (planner.site(m.body, joint_frames(m)[0]) for m in markers)
        if measure not in vocabulary.ANGLES:
            return sensors.Linear(measure, action, base, reference)
        if measure not in ("ax", "ay", "az"):
            return sensors.Angle(measure, action, base, None)
        accumulating = sensors.Angle(
            measure, action, base, planner.discrete("expressions", text, str(term.word.start))
        )
        self.upkeep.append(Law(sensors.accumulate, (accumulating,)))
        return accumulating
