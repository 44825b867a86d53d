"""The one way from a rig to keys, and whether it must be gone again."""
