"""Motion, and what is read from it."""
