"""Meshes made from dimensions: springs, rams, and the parts of the examples."""
