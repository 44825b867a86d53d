"""Triangle meshes: their parts, features, fits and trees. Surface: all but `cylinders`."""
