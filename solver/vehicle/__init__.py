"""Finds cars and builds them from elements. Surface: all but `suspensions` and `wishbones`."""
