"""Measures of a scene's true motion: taking them, keeping them fresh, and showing them."""
