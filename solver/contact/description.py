"""As plain data. Imports only `values`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Shape:
    name: str


@dataclass(frozen=True)
class Contact:
    name: str
