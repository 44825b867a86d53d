"""Motion from other solvers and from measurement, as a CSV of poses or joint coordinates."""
