"""Motion files as keys, and the scene's motion as such a file."""
