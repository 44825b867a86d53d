"""A file for each kind of force element. `kind.ForceKind` says what follows from one."""

from . import aero, bushing, custom, force, spring

FORCES = (spring.KIND, bushing.KIND, force.KIND, custom.KIND, aero.KIND)
