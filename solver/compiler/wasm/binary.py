"""The WebAssembly binary format, as far as it is needed here."""

import struct
from dataclasses import dataclass, field
from functools import cache

from ..routines import STAGE_END

I32, F64, PAIR = b"\x7f", b"\x7c", b"\x7b"  # a pair is two floats side by side
PAGE_BYTES = 65536
_MUTABLE = b"\x01"

BLOCK, LOOP, IF, ELSE, END = b"\x02\x40", b"\x03\x40", b"\x04\x40", b"\x05", b"\x0b"
UNREACHABLE, RETURN, DROP, SELECT, I32_EQZ = b"\x00", b"\x0f", b"\x1a", b"\x1b", b"\x45"
TO_FLOAT, TO_INT = b"\xb7", b"\xfc\x02"
TO_LONG, LONG_TO_FLOAT, FROM_BITS, TO_BITS = b"\xfc\x06", b"\xb9", b"\xbf", b"\xbd"
LONG_SHIFT_LEFT, LONG_SHIFT_RIGHT = b"\x42\x34\x86", b"\x42\x34\x88"  # by 52 bits


def _opcodes(first: int, names: str) -> dict[str, bytes]:
    return {name: bytes([first + offset]) for offset, name in enumerate(names.split())}


FLOAT = _opcodes(0x61, "eq ne lt gt le ge") | _opcodes(
    0x99, "abs negate ceil floor trunc nearest sqrt add subtract multiply divide minimum maximum"
)
INT = (
    _opcodes(0x46, "eq ne lt lt_u gt gt_u le le_u ge")
    | _opcodes(0x6A, "add subtract multiply quotient quotient_u remainder")
    | _opcodes(0x71, "and or")
)


_PAIR_CODES = {
    "nearest": 148,
    "abs": 236,
    "negate": 237,
    "sqrt": 239,
    "add": 240,
    "subtract": 241,
    "multiply": 242,
    "divide": 243,
}
PAIRED = {name: bytes([0xFD, code, 1]) for name, code in _PAIR_CODES.items()}
REPLACE_SECOND = b"\xfd\x22\x01"
SPLAT, FIRST_LANE, SECOND_LANE = b"\xfd\x14", b"\xfd\x21\x00", b"\xfd\x21\x01"


def unsigned(value: int) -> bytes:
    encoded = bytearray()
    while value > 0x7F:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    encoded.append(value)
    return bytes(encoded)


def int_constant(value: int) -> bytes:
    encoded = bytearray(b"\x41")
    while not -0x40 <= value < 0x40:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    encoded.append(value & 0x7F)
    return bytes(encoded)


def float_constant(value: float) -> bytes:
    return b"\x44" + struct.pack("<d", value)


def pair_constant(first: float, second: float) -> bytes:
    return b"\xfd\x0c" + struct.pack("<2d", first, second)


def load_float(offset: int = 0) -> bytes:
    return b"\x2b\x03" + unsigned(offset)


def store_float(offset: int = 0) -> bytes:
    return b"\x39\x03" + unsigned(offset)


def load_pair(offset: int = 0) -> bytes:
    return b"\xfd\x00\x03" + unsigned(offset)


def store_pair(offset: int = 0) -> bytes:
    return b"\xfd\x0b\x03" + unsigned(offset)


def load_int(offset: int = 0) -> bytes:
    return b"\x28\x02" + unsigned(offset)


def store_int(offset: int = 0) -> bytes:
    return b"\x36\x02" + unsigned(offset)


@cache
def get(local: int) -> bytes:
    return b"\x20" + unsigned(local)


@cache
def put(local: int) -> bytes:
    return setter(get(local))


def setter(getter: bytes) -> bytes:
    """The code that sets the local which this code gets."""
    return bytes([getter[0] + 1]) + getter[1:]


def branch(depth: int) -> bytes:
    return b"\x0c" + unsigned(depth)


def branch_if(depth: int) -> bytes:
    return b"\x0d" + unsigned(depth)


def call(function: int) -> bytes:
    return b"\x10" + unsigned(function)


def new_global(kind: bytes, value: float = 0.0) -> bytes:
    constant = pair_constant(value, value) if kind == PAIR else float_constant(value)
    return kind + _MUTABLE + constant + END


def _vector(items: list[bytes]) -> bytes:
    return unsigned(len(items)) + b"".join(items)


def _sized(content: bytes) -> bytes:
    return unsigned(len(content)) + content


@dataclass
class Function:
    parameters: list[bytes] = field(default_factory=list)
    results: list[bytes] = field(default_factory=list)
    locals: list[tuple[int, bytes]] = field(default_factory=list)  # runs of one type
    code: list[bytes] = field(default_factory=list)


class Module:
    """A module that imports its memory and then, in order, functions with these signatures."""

    def __init__(self, imports: dict[str, Function], pages: int) -> None:
        self._imports = imports
        self.pages = pages
        self._functions: list[Function] = []
        self.globals: list[bytes] = []  # from `new_global`
        self.exports: dict[str, int] = {}
        self.data = bytearray()  # written to memory after the stage

    def imported(self, name: str) -> int:
        return list(self._imports).index(name)

    def add(self, function: Function) -> int:
        self._functions.append(function)
        return len(self._imports) + len(self._functions) - 1

    def encode(self) -> bytes:
        types: dict[bytes, int] = {}

        def signature(function: Function) -> bytes:
            encoded = b"\x60" + _vector(function.parameters) + _vector(function.results)
            return unsigned(types.setdefault(encoded, len(types)))

        imports = [b"\x00" + _sized(b"memory") + b"\x02\x00" + unsigned(self.pages)]
        imports += [
            b"\x00" + _sized(name.encode()) + b"\x00" + signature(function)
            for name, function in self._imports.items()
        ]
        signatures = list(map(signature, self._functions))
        bodies = [
            _vector([unsigned(count) + kind for count, kind in each.locals])
            + b"".join(each.code)
            + END
            for each in self._functions
        ]
        sections = {
            1: list(types),
            2: imports,
            3: signatures,
            6: self.globals,
            7: [
                _sized(name.encode()) + b"\x00" + unsigned(at) for name, at in self.exports.items()
            ],
            10: [_sized(body) for body in bodies],
            11: [b"\x00" + int_constant(8 * STAGE_END) + END + _sized(bytes(self.data))]
            if self.data
            else [],
        }
        content = (bytes([number]) + _sized(_vector(items)) for number, items in sections.items())
        return b"\x00asm\x01\x00\x00\x00" + b"".join(content)
