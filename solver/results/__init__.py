"""Motion, and what is read from it. Surface: all but `reactions`."""
