"""A mechanism as plain data, its checks and its graph."""
