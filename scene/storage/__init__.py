"""Simulated motion as the .blend file keeps it."""
