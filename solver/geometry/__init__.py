"""Finding where joints belong on triangle meshes: circles, cylinders, spheres, pins in holes."""
