"""A vehicle's solid body. Surface: `element`, `meeting` and `outline`."""
