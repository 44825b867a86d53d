"""Enlarges small relative motion and leaves the large motion alone.

Everything works on pose functions, from fractional frames (N,) to world matrices (N, 4, 4), so
simulated and sampled motion are treated alike. A scaled pose depends on its frame alone.
Surface: all but `reach` and `world_reach`.
"""
