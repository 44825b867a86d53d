"""From a scene to a Mechanism and back, with a file for each kind of element."""
