"""LU with partial pivoting, real and complex. Each has a twin that calls LAPACK.

A complex vector, or row of a matrix, is its real parts and then its imaginary parts.
"""

import numpy as np

from ..compiler.routines import Floats, Indices, Matrix, in_numpy


def _inverse(matrix: Matrix) -> Matrix:
    try:
        return np.linalg.inv(matrix)
    except np.linalg.LinAlgError:
        return matrix * np.nan


def _invert(matrix: Matrix, order: Indices) -> None:
    matrix[:] = _inverse(matrix)


def _multiply(matrix: Matrix, order: Indices, right: Floats, x: Floats) -> None:
    x[:] = right @ matrix


def _invert_complex(matrix: Matrix, order: Indices) -> None:
    inverse = _inverse(matrix[:, : len(matrix)] + 1j * matrix[:, len(matrix) :])
    matrix[:] = np.hstack([inverse.real, inverse.imag])


def _multiply_complex(matrix: Matrix, order: Indices, right: Floats, x: Floats) -> None:
    (real, crossed), (also_crossed, imaginary) = (right.reshape(2, -1) @ matrix).reshape(2, 2, -1)
    x[: len(matrix)], x[len(matrix) :] = real - imaginary, crossed + also_crossed


def swap_in(matrix: Matrix, order: Indices, k: int, imaginary: int) -> None:
    """Makes row k the one with the best pivot. Imaginary parts are so many columns on."""
    best, largest = k, 0.0
    for i in range(k, len(matrix)):
        size = abs(matrix[i, k]) + abs(matrix[i, k + imaginary])
        if size > largest:
            best, largest = i, size
    if best != k:
        order[k], order[best] = order[best], order[k]
        for j in range(len(matrix[k])):
            matrix[k, j], matrix[best, j] = matrix[best, j], matrix[k, j]


@in_numpy(_invert)
def factorise(matrix: Matrix, order: Indices) -> None:
    """In place, into a form that only `solve` knows: here with the pivots inverted."""
    size = len(matrix)
    for k in range(size):
        order[k] = k
    for k in range(size):
        swap_in(matrix, order, k, 0)
        matrix[k, k] = 1.0 / matrix[k, k]
        for i in range(k + 1, size):
            if matrix[i, k] != 0.0:
                multiple = matrix[i, k] * matrix[k, k]
                matrix[i, k] = multiple
                matrix[i, k + 1 :] -= multiple * matrix[k, k + 1 :]


@in_numpy(_multiply)
def solve(matrix: Matrix, order: Indices, right: Floats, x: Floats) -> None:
    """x @ matrix = right, which it may overwrite."""
    for i in range(len(x)):
        known = right[i] * matrix[i, i]
        right[i] = known
        right[i + 1 :] -= known * matrix[i, i + 1 :]
    for i in range(len(x) - 1, -1, -1):
        known = right[i]
        x[order[i]] = known
        right[:i] -= known * matrix[i, :i]


@in_numpy(_invert_complex)
def factorise_complex(matrix: Matrix, order: Indices) -> None:
    size = len(matrix)
    for k in range(size):
        order[k] = k
    for k in range(size):
        swap_in(matrix, order, k, size)
        pivots = matrix[k]
        scale = 1.0 / (pivots[k] * pivots[k] + pivots[size + k] * pivots[size + k])
        pivots[k], pivots[size + k] = pivots[k] * scale, -pivots[size + k] * scale
        for i in range(k + 1, size):
            if matrix[i, k] != 0.0 or matrix[i, size + k] != 0.0:
                eliminate(matrix[i], pivots, k, size)


@in_numpy(_multiply_complex)
def solve_complex(matrix: Matrix, order: Indices, right: Floats, x: Floats) -> None:
    size = len(matrix)
    for i in range(size):
        eliminate(right, matrix[i], i, size)
    for i in range(size - 1, -1, -1):
        a, b, real, imaginary = right[i], right[size + i], matrix[i], matrix[i, size:]
        x[order[i]], x[size + order[i]] = a, b
        right[:i] -= a * real[:i] - b * imaginary[:i]
        right[size : size + i] -= a * imaginary[:i] + b * real[:i]


def eliminate(row: Floats, pivots: Floats, k: int, size: int) -> None:
    """Takes the multiple of the pivots' row that clears column k, and leaves the multiple there."""
    a = row[k] * pivots[k] - row[size + k] * pivots[size + k]
    b = row[k] * pivots[size + k] + row[size + k] * pivots[k]
    row[k], row[size + k] = a, b
    real, imaginary = pivots[k + 1 : size], pivots[size + k + 1 :]
    row[k + 1 : size] -= a * real - b * imaginary
    row[size + k + 1 :] -= a * imaginary + b * real
