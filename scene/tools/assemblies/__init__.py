"""Rigs an assembly from its meshes, and checks its motion for clashes."""
