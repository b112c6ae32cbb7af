"""The fitted parts. They take aggregates from SQL, and know no database."""

import numpy as np
from numpy.typing import NDArray

from netroas.support.errors import TranslatedError

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Mask = NDArray[np.bool_]


class NoFitError(TranslatedError):
    """The data cannot support a model. The message tells the user why."""
