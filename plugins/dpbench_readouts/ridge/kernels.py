"""Single passes over large arrays, where NumPy would take several."""

import numpy as np

from dpbench import Array, jit


@jit
def summarise_labels(values: Array) -> tuple[Array, Array, Array, Array, bool]:
    """Each output's rows as bits, mean, squared deviations and range; and if all are whole."""
    outputs = values.shape[1]
    bits = np.zeros(((len(values) + 7) // 8, outputs), np.uint8)
    counts, means, squares = np.zeros(outputs), np.zeros(outputs), np.zeros(outputs)
    lows, highs, fractions = np.full(outputs, np.inf), np.full(outputs, -np.inf), 0
    for row in range(len(values)):
        for output in range(outputs):
            value = values[row, output]
            if not np.isnan(value):
                bits[row >> 3, output] |= 128 >> (row & 7)
                counts[output] += 1
                means[output] += value
                lows[output], highs[output] = min(lows[output], value), max(highs[output], value)
                fractions += value != np.floor(value)
    for output in range(outputs):
        means[output] /= max(counts[output], 1)
        highs[output] = max(highs[output] - lows[output], 0)
    for row in range(len(values)):
        for output in range(outputs):
            if not np.isnan(values[row, output]):
                squares[output] += (values[row, output] - means[output]) ** 2
    return bits, means, squares, highs, fractions == 0


@jit
def shift_rows(raw: Array, shift: Array, shifted: Array) -> Array:
    """Subtract `shift` from each row. Returns the sum of the shifted rows."""
    sums = np.zeros(len(shift))
    row_copy = np.empty_like(shift)  # `raw` may be `shifted`, and an overlap stops vectorisation.
    for row in range(len(raw)):
        for column in range(len(shift)):
            row_copy[column] = raw[row, column] - shift[column]
            sums[column] += row_copy[column]
        for column in range(len(shift)):
            shifted[row, column] = row_copy[column]
    return sums


@jit
def add_triangle(part: Array, total: Array) -> None:
    """total += part, on and above the diagonal."""
    for row in range(len(total)):
        source, target = part[row, row:], total[row, row:]
        for column in range(len(source)):
            target[column] += source[column]


@jit
def centre_triangle(gram: Array, sums: Array, rows: int, columns: Array, centred: Array) -> None:
    """The centred Gram matrix of some increasing columns, on and above the diagonal."""
    means = np.empty(len(columns))
    for index in range(len(columns)):
        means[index] = sums[columns[index]] / rows
    for index in range(len(columns)):
        source, total = gram[columns[index]], sums[columns[index]]
        target, later, later_means = centred[index, index:], columns[index:], means[index:]
        for column in range(len(target)):
            target[column] = source[np.uintp(later[column])] - total * later_means[column]
