"""What the tour's length adds to each unit's energy, in all the networks with a matrix of units."""

from numpy import float32

from dpbench import Array
from dpbench_potts.kernels.boltzmann import vectorised

NEGLIGIBLE = 1e-7
"""A mean or cost below this is left out of sums, so that a round gets faster as units decide."""


@vectorised
def fill_fields(
    costs: Array, means: Array, coincidence: float, reward: float, room: Array, fields: Array
) -> None:
    """`means` and `fields` are (position, city). `room` has that shape, and is overwritten."""
    n = len(costs)
    for a in range(n):
        mix(means[a], costs, room[a])
    for a in range(n):
        fill_field(room[a - 1], room[a], room[a + 1 - n], means[a], coincidence, reward, fields[a])


@vectorised
def fill_field(
    before: Array,
    here: Array,
    after: Array,
    means: Array,
    coincidence: float,
    reward: float,
    field: Array,
) -> None:
    """From a city's mean distance to the nodes before, at and after a position."""
    half, penalty, bonus = float32(0.5), float32(coincidence), float32(reward)
    for k in range(len(field)):
        field[k] = half * (before[k] + after[k]) + penalty * here[k] - bonus * means[k]


@vectorised
def mix(weights: Array, rows: Array, total: Array) -> None:
    """`weights @ rows`, for weights that are not negative. BLAS would start threads of its own."""
    for k in range(len(total)):
        total[k] = 0
    held = a = b = c = 0
    for d in range(len(weights)):
        if weights[d] < float32(NEGLIGIBLE):
            continue
        if held < 3:  # Four rows at a time spare loads and stores of the total.
            held, a, b, c = held + 1, d, a, b
            continue
        held, wa, wb, wc, wd = 0, weights[a], weights[b], weights[c], weights[d]
        for k in range(len(total)):
            total[k] += wa * rows[a, k] + wb * rows[b, k] + wc * rows[c, k] + wd * rows[d, k]
    zero = float32(0)
    wa, wb = weights[a] if held > 0 else zero, weights[b] if held > 1 else zero
    wc = weights[c] if held > 2 else zero
    for k in range(len(total)):
        total[k] += wa * rows[a, k] + wb * rows[b, k] + wc * rows[c, k]
