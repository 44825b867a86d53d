"""Parts that touch. Surface: `element`, `shapes` and `fitting`.

Each pair of shapes is one call of the routine `searching.touch`, which works in the frame of the
pair's second shape, B. The first, A, is a *core* with a skin around it: a sphere is a point with a
thick skin, and a mesh is drawn in by a thin one. Forces come from distances between A's core and B,
which stay apart, so nothing needs an inside, and open or self-crossing meshes work as they are.
"""
