"""The fitted parts. They take arrays, and know no database."""

from contextlib import ContextDecorator
from math import prod
from typing import Any, Self

import numpy as np
import scipy.special  # noqa: F401  # it brings a BLAS of its own
from msgspec import Struct
from msgspec.structs import astuple
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from netroas.support.errors import TranslatedError

Floats = NDArray[np.float64]
Ints = NDArray[np.signedinteger[Any]]
Mask = NDArray[np.bool_]

_FEW_PER_ROW = 16
# The matrices are small: further BLAS threads would only spin, and take the database's cores.
on_one_thread: ContextDecorator = ThreadpoolController().wrap(limits=1, user_api="blas")


class NoFitError(TranslatedError):
    """The data cannot support a model. The message tells the user why."""


class Columns(Struct):
    """Arrays of one length, which are indexed together."""

    def all(self) -> tuple[Any, ...]:
        return astuple(self)

    def __getitem__(self, chosen: Mask | Ints) -> Self:
        rows = np.flatnonzero(chosen) if chosen.dtype == bool else chosen
        return type(self)(*(column[rows] for column in self.all()))


def alike(*columns: Ints | Mask) -> tuple[tuple[Ints, ...], Ints]:
    """The distinct rows of these whole numbers from 0, in order, and which of them each row is."""
    shape = [int(column.max(initial=0)) + 1 for column in columns]
    rows = np.ravel_multi_index(columns, shape)
    if prod(shape) > _FEW_PER_ROW * len(rows):
        codes, which = np.unique(rows, return_inverse=True)
    else:  # few rows are possible, and ticking them off is quicker than sorting
        is_there, numbers = np.zeros(prod(shape), bool), np.empty(prod(shape), np.intp)
        is_there[rows] = True
        codes = np.flatnonzero(is_there)
        numbers[codes] = np.arange(len(codes))
        which = numbers[rows]
    return np.unravel_index(codes, shape), which
