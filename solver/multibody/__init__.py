"""Bodies, joints and what all items share, as plain data. Surface: every module."""
