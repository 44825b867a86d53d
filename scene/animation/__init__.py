"""The user's own animation: reading it, what it depends on, and setting it aside for a bake."""
