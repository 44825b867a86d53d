"""Writes poses as plain keyframes. It knows no physics."""
