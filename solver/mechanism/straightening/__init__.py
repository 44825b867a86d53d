"""Linkages that were placed by eye. `straight` and `loops` are for use from outside."""
