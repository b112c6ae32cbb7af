"""Maximum likelihood for models whose parameters are all positive."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import minimize

from netroas.models import Floats, NoFitError

# Where customers do not differ in some respect, its shape runs off to either end. By these bounds
# the model has become the simpler one in which all are alike, and its predictions have settled.
SHAPE = (1e-4, 1e4)
SCALE = (1e-9, 1e9)
# The steepest slope that still counts as the top, per customer and per unit of log(parameter).
_FLAT = 2e-3
_NEAR = 10
# One may stall on a narrow ridge, as where all prices are alike. The next starts from there.
_SEARCHES = 4


def is_at_limit(shape: float) -> bool:
    """Near a bound the likelihood is so flat that the search may stop short of it."""
    return not SHAPE[0] * _NEAR < shape < SHAPE[1] / _NEAR


def most_likely(
    likelihood: Callable[[Floats], tuple[float, Floats]],
    start: Sequence[float],
    bounds: Sequence[tuple[float, float]],
) -> list[float]:
    """`likelihood` gives the mean log-likelihood of some parameters, and its gradient."""

    def loss(logs: Floats) -> tuple[float, Floats]:
        value, gradient = likelihood(np.exp(logs))
        return -value, -gradient * np.exp(logs)

    low, high = np.log(bounds).T
    logs = np.log(start)
    for _ in range(_SEARCHES):
        logs = minimize(
            loss,
            logs,
            jac=True,
            method="L-BFGS-B",
            bounds=list(zip(low, high, strict=True)),
            options={"ftol": 1e-15, "gtol": 1e-9, "maxiter": 500},
        ).x
        # The optimiser also reports failure when only rounding stops it, so the slope decides.
        step = np.clip(logs - loss(logs)[1], low, high) - logs
        if np.all(np.abs(step) < _FLAT):
            return [float(value) for value in np.exp(logs)]
    raise NoFitError("The model's fit did not converge.")
