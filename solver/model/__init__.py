"""From a mechanism to its model and its compiled program. Surface: `builder` and `program`."""
