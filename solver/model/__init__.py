"""From a mechanism to a compiled, assembled model."""
