"""Users' formulas. They are parsed here and traced into the tape, and can only do arithmetic."""

from .parser import names_in

__all__ = ["names_in"]
