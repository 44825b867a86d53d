"""Finds a vehicle in a heap of meshes: its wheels, what rides on them, its road and its front.

Lengths are in the model's own unit, and every threshold is a share of a wheel's size. Up is +Z.
"""
