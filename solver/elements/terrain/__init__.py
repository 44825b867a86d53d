"""The ground, and searches of its mesh. Surface: `element`, `index` and `nearest`."""
