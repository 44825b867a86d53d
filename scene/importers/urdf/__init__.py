"""Builds a URDF robot as an armature, with its meshes on the bones."""
