"""The words of a motion file's headings."""

import math

# In metres, radians and seconds.
LENGTHS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048}
ANGLES = {"rad": 1.0, "deg": math.pi / 180}
TIMES = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
SPELLINGS = {
    **dict.fromkeys(("°", "degree", "degrees"), "deg"),
    **dict.fromkeys(("radian", "radians"), "rad"),
    **dict.fromkeys(("sec", "second", "seconds"), "s"),
    **dict.fromkeys(("meter", "meters", "metre", "metres"), "m"),
    **{f"milli{word}": "mm" for word in ("meter", "meters", "metre", "metres")},
    **{f"centi{word}": "cm" for word in ("meter", "meters", "metre", "metres")},
    **dict.fromkeys(("inch", "inches"), "in"),
    **dict.fromkeys(("µs", "μs"), "us"),
}

CLOCKS = ("time", "frame")
POSITION = ("x", "y", "z")
EULER = ("rx", "ry", "rz")
NUMBERED = ("r1", "r2", "r3")  # in the order of whichever convention is chosen
# An Euler order is Blender's: XYZ turns about the fixed X first.
CONVENTIONS = {
    "YAW_PITCH_ROLL": ("yaw", "pitch", "roll"),
    "ZXZ": ("psi", "theta", "phi"),
    "QUATERNION": ("qw", "qx", "qy", "qz"),
    "AXIS_ANGLE": ("rvx", "rvy", "rvz"),  # a rotation vector: the axis times the angle
    **{f"EULER_{order}": EULER for order in ("XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX")},
}
TURNS = {*NUMBERED, *(word for words in CONVENTIONS.values() for word in words)}
# A joint's coordinates. A bone is a body and a joint, so a joint's travels cannot be x, y and z.
COORDINATE_WORDS = {
    **{name: name for name in ("angle", "angle2", "travel", "swing_x", "swing_y", "twist")},
    **{f"travel_{axis}": axis for axis in POSITION},
}
# A file's X, Y and Z as Blender's directions. These are read, and not written.
TRACKER_AXES = {
    "y_up": ((1, 0, 0), (0, 0, 1), (0, -1, 0)),
    "y_up_left": ((1, 0, 0), (0, 0, 1), (0, 1, 0)),
    "z_up_left": ((1, 0, 0), (0, -1, 0), (0, 0, 1)),
}
