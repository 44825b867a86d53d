"""Plans signals: constants, tables and expressions."""

from ..dynamics import formulas, sensors
from ..dynamics.instant import Instant
from ..dynamics.model import Law, bound
from ..dynamics.signals import Piecewise, curve_in_time
from ..elements.planner import Planner
from ..errors import TrunnionError, suggestion
from ..expressions import vocabulary
from ..expressions.parser import Term, parse, refusal
from ..mechanism.scope import Scope
from ..multibody.coordinates import CoordinateName
from ..multibody.joints import Drive, joint_frames
from ..spatial.splines import integral, table_pieces, time_pieces
from ..spatial.values import GROUND, Signal, Table
from .skeleton import Skeleton

Steps = list[tuple[Law, int]]  # of a `formula`
_KEEP_AWAKE = bound(
    formulas.keep_awake, 0.02
)  # s, where an expression uses the time or moves a joint
_TIME = bound(formulas.ramp, 1.0)


class SignalPlanner:
    def __init__(self, skeleton: Skeleton, planner: Planner) -> None:
        self._skeleton, self._planner = skeleton, planner
        self._scope = Scope(skeleton.mechanism)
        self._planned: dict[str, Law] = {}
        self.variables: list[Law] = []  # every expression in use
        self.origins: list[tuple[str, str]] = []  # each one's owner and text
        self.upkeep: list[Law] = []  # what advances their states
        self.has_prescribed_formula = False
        self.stops: list[float] = []  # times at which an expression plainly changes

    def source(self, signal: Signal, owner: str) -> Law:
        if isinstance(signal, Table):
            return bound(formulas.timetable, curve_in_time(time_pieces(signal)))
        if not isinstance(signal, str):
            return bound(formulas.constant, float(signal))
        if signal not in self._planned:
            self.variables.append(self._formula(signal, owner))
            self.origins.append((owner, signal))
            self._planned[signal] = bound(Instant.variable, len(self.variables) - 1)
        return self._planned[signal]

    def travel(self, drive: Drive, name: CoordinateName) -> Law:
        """The position that a drive prescribes, counted from its start if it gives a speed."""
        if isinstance(drive.position, str) or isinstance(drive.speed, str):
            self.has_prescribed_formula = True
            self.upkeep.append(_KEEP_AWAKE)
        if drive.speed is None:
            return self.source(drive.position or 0.0, name[0])
        if isinstance(drive.speed, Table):
            return bound(formulas.timetable, curve_in_time(integral(time_pieces(drive.speed))))
        if not isinstance(drive.speed, str):
            return bound(formulas.ramp, float(drive.speed))
        unit = self._skeleton.mechanism.accuracy * self._skeleton.unit(name)
        speed = self.source(drive.speed, name[0])
        state = self._planner.auxiliary(unit, "joints", *name, "travelled")
        self.upkeep.append(bound(formulas.integrate, speed, state))
        return bound(formulas.travelled, speed, state)

    def _formula(self, text: str, owner: str) -> Law:
        steps: Steps = []
        for term in parse(text):
            if term.kind == "number":
                steps.append((bound(formulas.constant, term.value), 0))
            elif term.kind == "time":
                steps.append((_TIME, 0))
            elif term.kind == "measure":
                steps.append((self._measure(text, term, owner), 0))
            elif term.kind == "variable":
                self._variable(term, steps)
            else:
                self._function(term, steps)
        if (_TIME, 0) in steps:
            self.upkeep.append(_KEEP_AWAKE)
        return bound(formulas.formula, *steps)

    def _variable(self, term: Term, steps: Steps) -> None:
        value = self._scope.variables[term.word.text]
        if term.count and steps[-1] != (_TIME, 0):
            assert isinstance(value, Table)
            steps.append((bound(formulas.look_up, Piecewise(table_pieces(value))), 1))
        else:
            steps[len(steps) - term.count :] = [(self.source(value, term.word.text), 0)]

    def _function(self, term: Term, steps: Steps) -> None:
        name, last = term.word.text, [law for law, _ in steps[-term.count :]]
        numbers = [law.arguments[0] for law in last if law.function is formulas.constant]
        if name == "pow" and last[1].function is formulas.constant and numbers[-1] in range(9):
            steps[-1] = bound(formulas.whole_power, int(numbers[-1])), 1
            return
        if name in ("step", "<", ">", "<=", ">=") and _TIME in last:
            self.stops += numbers
        steps.append((bound(formulas.FUNCTIONS[name]), term.count))

    def _measure(self, text: str, term: Term, owner: str) -> Law:
        planner, measure = self._planner, term.word.text
        names = [name.text for name in term.names]
        if measure in vocabulary.OF_JOINTS:
            key = planner.key(self._skeleton.name(*names))
            return bound(sensors.joint_speed if measure == "qd" else Instant.coordinate, key)
        if measure == vocabulary.REPORT:
            element, quantity = names
            if (element, quantity) not in planner.reports:
                known = [each for name, each in planner.reports if name == element]
                problem = (
                    f"{element!r} has no {quantity!r} to offer here{suggestion(quantity, known)}"
                )
                raise TrunnionError(
                    f"{owner!r}: {refusal(text, term.names[1].start, problem)}", [owner]
                )
            return bound(sensors.reported, planner.reports[element, quantity])
        markers = [self._scope.markers[name] for name in [*names, GROUND, GROUND][:3]]
        action, base, reference = (planner.site(m.body, joint_frames(m)[0]) for m in markers)
        if measure not in vocabulary.ANGLES:
            return bound(sensors.linear, measure, action, base, reference)
        if measure not in ("ax", "ay", "az"):
            return bound(sensors.orientation, measure, action, base, None)
        state = planner.discrete("expressions", text, str(term.word.start))
        sensor = bound(sensors.orientation, measure, action, base, state)
        self.upkeep.append(bound(sensors.accumulate, sensor, state))
        return sensor
