"""Making cars of objects and bones."""
