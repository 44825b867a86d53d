"""Mass, centre of mass and inertia from a body's shape."""
