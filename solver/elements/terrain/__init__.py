"""The ground, and searches of its mesh. Only `seats` is not for use from outside."""
