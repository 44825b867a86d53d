"""Parses users' formulas, which can only do arithmetic. Surface: `parser` and `vocabulary`."""

from .parser import names_in

__all__ = ["names_in"]
