"""Maximum likelihood for models whose parameters are all positive."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.optimize import lsq_linear
from scipy.special import zeta

from netroas.models import Floats, NoFitError

# The mean log-likelihood of some parameters, its gradient, and the upper triangle of its Hessian.
Likelihood = tuple[float, Floats, Floats]

# Where customers do not differ in some respect, its shape runs off to either end. By these bounds
# the model has become the simpler one in which all are alike, and its predictions have settled.
SHAPE = (1e-4, 1e4)
SCALE = (1e-9, 1e9)
_NEAR = 10
_MOST_STEPS, _LONGEST_STEP = 200, 2.0
# Near those bounds, rounding moves a mean log-likelihood by this much.
_ROUNDING = 1e-11


def is_at_limit(shape: float) -> bool:
    """Near a bound the likelihood is so flat that the search may stop short of it."""
    return not SHAPE[0] * _NEAR < shape < SHAPE[1] / _NEAR


def trigamma(x: Floats | float) -> Floats:
    return np.asarray(zeta(2, x))


def most_likely(
    likelihood: Callable[..., Likelihood],
    start: Sequence[float],
    bounds: Sequence[tuple[float, float]],
) -> list[float]:
    """Newton's method on the parameters' logarithms, with steps no longer than prove safe.

    Each try reads every customer, and L-BFGS-B takes ten times as many.
    """

    def at(logs: Floats) -> tuple[float, Floats, Floats]:
        parameters = np.exp(logs)
        value, gradient, upper = likelihood(*parameters)
        slope = gradient * parameters
        return value, slope, upper * np.outer(parameters, parameters) + np.diag(slope)

    low, high = np.log(bounds).T
    logs, reach = np.log(start), _LONGEST_STEP
    value, slope, curvature = at(logs)
    for _ in range(_MOST_STEPS):
        room = np.maximum(low - logs, -reach), np.minimum(high - logs, reach)
        step, promised = _best_step(slope, curvature, room)
        if promised < _ROUNDING:
            return [float(parameter) for parameter in np.exp(logs + step)]
        there = at(logs + step)
        if there[0] - value > promised / 10 - 10 * _ROUNDING:
            logs, reach = logs + step, min(2 * reach, _LONGEST_STEP)
            value, slope, curvature = there
        else:
            reach = np.abs(step).max() / 4
    raise NoFitError("The model's fit did not converge.")


def _best_step(
    slope: Floats, curvature: Floats, room: tuple[Floats, Floats]
) -> tuple[Floats, float]:
    """To the top of a parabola that bends down every way, and what that should gain."""
    bends, axes = np.linalg.eigh(curvature, UPLO="U")
    roots = np.sqrt(np.abs(bends) + _ROUNDING)
    scaled = (axes * roots).T
    step = lsq_linear(scaled, slope @ axes / roots, room, "bvls", tol=1e-15).x
    return step, float(slope @ step - np.sum((scaled @ step) ** 2) / 2)
