"""Tools that make a rig from the geometry in the scene, and that move it before it is baked."""
