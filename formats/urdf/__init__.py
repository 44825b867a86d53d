"""URDF robots, and the Collada meshes that they often use."""
