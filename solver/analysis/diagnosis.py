"""What a mechanism can do and what is wrong with it, before it is run."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..compiler.backends import choose_backend
from ..dynamics.joints import CLOSURES
from ..errors import TrunnionError, listed
from ..mechanism.description import Mechanism
from ..mechanism.topology import separate
from ..mechanism.validation import validate
from ..results import readings
from ..runtime.ranking import STRONG
from ..simulator.assembly import Assembly
from ..simulator.linkage import free_directions


@dataclass
class Diagnosis:
    freedoms: int = 0  # a driven coordinate counts as free
    driven: int = 0  # of the freedoms, those that drives and animated bodies take
    loops: int = 0
    redundant: int = 0  # equations that repeat others, which does no harm
    cut_joints: tuple[str, ...] = ()
    locked: tuple[str, ...] = ()  # joints that their loops keep from moving
    problems: tuple[TrunnionError, ...] = ()  # each would stop a run
    notes: tuple[str, ...] = ()
    moved: dict[str, float] = field(default_factory=dict)  # by assembly, in metres


def diagnose(mechanism: Mechanism, backend: str = "auto") -> Diagnosis:
    """Never raises: what is wrong is among the problems."""
    diagnosis = Diagnosis()
    try:
        validate(mechanism)
        backend = choose_backend(backend)
    except TrunnionError as error:
        return Diagnosis(problems=(error,))
    for part in separate(replace(mechanism, settle=False)):
        try:
            _add(diagnosis, Assembly(part, backend))
        except TrunnionError as error:
            diagnosis.problems += (error,)
    return diagnosis


def _add(diagnosis: Diagnosis, assembly: Assembly) -> None:
    builder, work = assembly.builder, assembly.linkage.work
    equations = [
        int(joint.rigid) if joint.type == "distance" else sum(map(len, CLOSURES[joint.type]))
        for joint in builder.model.joints
        if not joint.outboard
    ]
    diagnosis.freedoms += len(work.units) - work.rank
    diagnosis.driven += int(np.sum(work.standing[work.closures : work.drives_end] == STRONG))
    diagnosis.loops += sum(map(bool, equations))
    diagnosis.redundant += (
        sum(equations)
        - sum(each.type == "curve" for each in builder.joints)
        + len(builder.model.constraints)
        - work.rank
    )
    diagnosis.cut_joints += tuple(joint.name for joint in builder.tree.cut)
    diagnosis.notes += tuple(assembly.notes)
    diagnosis.moved |= assembly.moved
    if locked := _locked_joints(assembly):
        diagnosis.locked += locked
        diagnosis.notes += (
            f"Locked: {listed(locked)} cannot move. If that is not meant, check that hinges which"
            " should be parallel are, or use a ball joint in the loop",
        )


def _locked_joints(assembly: Assembly) -> tuple[str, ...]:
    linkage, builder = assembly.linkage, assembly.builder
    if not linkage.work.rank:
        return ()
    rates = linkage.read(readings.coordinate_jacobian) @ free_directions(linkage.blocked()).T
    moves: dict[int, bool] = {}
    for (joint, name), row in zip(readings.coordinate_keys(builder.model), rates, strict=True):
        unit = builder.unit((builder.joints[joint].name, name))
        moves[joint] = moves.get(joint, False) or bool(np.abs(row).max(initial=0.0) > 1e-9 * unit)
    # A joint may also be still for an instant, at the end of its swing: so ask whole loops.
    locked: list[str] = []
    for cut in builder.tree.cut:
        loop = [cut, *builder.loop(cut.a, cut.b)]
        movable = [each.name for each in loop if each.type not in ("fixed", "distance")]
        if not any(moves[builder.joint_index[name]] for name in movable):
            locked += movable
    if linkage.work.rank == len(linkage.work.units):
        locked = [each.name for each in builder.mechanism.joints if each.type != "fixed"]
    return tuple(dict.fromkeys(locked))
