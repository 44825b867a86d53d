"""Plots: one layout, drawn either on the screen or into an image."""
