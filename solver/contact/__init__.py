"""Parts that touch."""
