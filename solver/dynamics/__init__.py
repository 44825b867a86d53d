"""The physics, written once. It runs on floats, and on tape nodes to be compiled.

So nothing here branches on a value. In names, W is the world, and `R_AB` is frame B seen from A.
Vectors are in the world's axes unless their name says otherwise. Surface: every module.
"""
