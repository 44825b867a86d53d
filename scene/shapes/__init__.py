"""Meshes in and out, and the mass that they give."""
