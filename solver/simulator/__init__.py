"""Assembles, settles and steps one group of bodies. Surface: all but `seeding` and `faults`."""
