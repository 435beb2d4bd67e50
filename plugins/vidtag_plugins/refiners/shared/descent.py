"""Gradient descent for the methods that have no closed form."""

from collections.abc import Callable, Sequence

import numpy as np

from vidtag import Floats, progress

Objective = Callable[..., tuple[float, Sequence[Floats]]]
"""From the arrays to the loss, and its gradient for each."""


def descend(
    objective: Objective, arrays: Sequence[Floats], steps: int, rate: float, floor: float = -np.inf
) -> list[float]:
    """Moves the arrays in place by Adam, at a rate that falls to 0, and returns each step's loss."""
    means, squares = [np.zeros_like(a) for a in arrays], [np.zeros_like(a) for a in arrays]
    losses = []
    with progress("Fitting", steps) as advance:
        for step in range(1, steps + 1):
            loss, gradients = objective(*arrays)
            losses.append(float(loss))
            step_size = rate * (1 - (step - 1) / steps) * (1 - 0.99**step) ** 0.5 / (1 - 0.8**step)
            for array, gradient, mean, square in zip(arrays, gradients, means, squares, strict=True):
                mean += 0.2 * (gradient - mean)
                square += 0.01 * (np.square(gradient) - square)
                array -= step_size * mean / (np.sqrt(square) + 1e-9)
                np.maximum(array, floor, out=array)
            advance()
    return losses


def random_factors(random: np.random.Generator, scale: float, *shapes: tuple[int, ...]) -> list[Floats]:
    """A normally distributed array of each shape, to start a descent from."""
    return [scale * random.standard_normal(shape, np.float32) for shape in shapes]
