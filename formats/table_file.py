"""Columns of numbers as CSV."""

import csv
import io
import os
from collections.abc import Mapping

import numpy as np

from .files import write_text

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_columns(columns: Mapping[str, np.ndarray], path: str | os.PathLike[str]) -> None:
    """A heading that a spreadsheet would take for a formula gets an apostrophe before it."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow("'" + name if name.startswith(_FORMULA_STARTS) else name for name in columns)
    writer.writerows((np.column_stack(list(columns.values())) + 0.0).tolist())
    write_text(path, text.getvalue())
