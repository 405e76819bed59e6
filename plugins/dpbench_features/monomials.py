"""The kernel of polynomial features."""

import numpy as np

from dpbench import Array, jit


@jit
def fill_monomials(inputs: Array, table: Array) -> None:
    """Each degree's monomials in lexicographic order, until the table is full."""
    variables = inputs.shape[1]
    firsts = np.empty(variables, np.int64)  # Where the last degree's terms led by each one begin.
    for row in range(len(inputs)):
        for variable in range(variables):
            table[row, variable], firsts[variable] = inputs[row, variable], variable
        filled = variables
        while filled < table.shape[1]:
            stop = filled
            for variable in range(variables):
                lower, higher = table[row, firsts[variable] : stop], table[row, filled:]
                factor = inputs[row, variable]
                for index in range(len(lower)):
                    higher[index] = factor * lower[index]
                firsts[variable] = filled
                filled += len(lower)
