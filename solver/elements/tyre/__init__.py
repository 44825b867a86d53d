"""Tyres, and the geometry of their wheels. Surface: `element` and `alignment`."""
