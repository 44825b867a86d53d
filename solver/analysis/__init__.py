"""What one does with a mechanism. Surface: `simulation`, `posing`, `inverse` and `diagnosis`."""
