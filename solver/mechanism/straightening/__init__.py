"""Linkages that were placed by eye. `straight` is for use from outside."""
