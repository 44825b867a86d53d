"""As plain data. Imports only `values`."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Terrain:
    name: str


@dataclass(frozen=True)
class Tyre:
    name: str


@dataclass(frozen=True)
class Aero:
    name: str


@dataclass(frozen=True)
class Driver:
    name: str
