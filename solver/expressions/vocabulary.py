"""The names that expressions know. Users may write them in any letter case."""

from math import pi

CONSTANTS = {"pi": pi}
TIME = "time"

# The least and the most arguments.
FUNCTIONS = (
    dict.fromkeys(("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh"), (1, 1))
    | dict.fromkeys(("exp", "log", "log10", "sqrt", "abs", "sign", "floor", "ceil"), (1, 1))
    | dict.fromkeys(("radians", "degrees"), (1, 1))
    | dict.fromkeys(("atan2", "pow", "mod"), (2, 2))
    | dict.fromkeys(("min", "max"), (2, 64))
    | {"clamp": (3, 3), "if": (3, 3), "step": (5, 5)}
)

# Measures take names: the action marker, then the base and the reference where they have one.
POSITIONS = dict.fromkeys(("dx", "dy", "dz"), (1, 3)) | {"dm": (1, 2)}
ANGLES = dict.fromkeys(("ax", "ay", "az", "psi", "theta", "phi", "yaw", "pitch", "roll"), (1, 2))
SPEEDS = dict.fromkeys(("vx", "vy", "vz", "wx", "wy", "wz"), (1, 3)) | dict.fromkeys(
    ("vm", "vr", "wm"), (1, 2)
)
ACCELERATIONS = dict.fromkeys(
    [f"{stem}{axis}" for stem in ("acc", "wdt") for axis in "xyzm"] + ["qdd"], (1, 3)
)
OF_JOINTS = {"q": (1, 2), "qd": (1, 2)}  # a joint, and one of its coordinates
REPORT = "report"  # an element, and one of its quantities
MEASURES = POSITIONS | ANGLES | SPEEDS | ACCELERATIONS | OF_JOINTS | {REPORT: (2, 2)}
# A prescribed motion is differentiated, so these would bring in accelerations.
OF_SPEED = frozenset({*SPEEDS, "qd", REPORT})
