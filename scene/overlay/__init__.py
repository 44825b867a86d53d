"""What the viewport draws over a rig."""
