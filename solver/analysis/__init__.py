"""What one does with a model: simulate, settle, pose, invert and diagnose."""
