"""A file or a folder for each kind of element.

Surface: each kind's file, or `element` in its folder; `base` and `planner`, which kinds build on;
`joint_forces`, for what acts on a joint's coordinates; and `beams`.
"""
