"""The networks' updates in plain NumPy, for tests and benchmarks to set beside the kernels.

Each function has the signature of the kernel of the same name.
"""

import numpy as np
from scipy.linalg import solve_banded
from scipy.special import expit


def softmax(energies, temperature):
    """Of each row. The floor spares it subnormal numbers, as in the kernels."""
    excess = energies - energies.min(axis=-1, keepdims=True)
    weights = np.exp(-np.minimum(excess / temperature, 30))
    return weights / weights.sum(axis=-1, keepdims=True)


def settle(loads, pulls, tension):
    """A cyclic tridiagonal system: a banded one, with its corners by Sherman and Morrison."""
    bands = np.full((3, len(loads)), -tension)
    bands[1] = loads + 2 * tension
    corners = np.zeros(len(loads))
    corners[[0, -1]] = 1
    bands[1] += tension * corners
    solved = solve_banded((1, 1), bands, np.column_stack([pulls, corners]), check_finite=False)
    chain, response = solved[:, :2], solved[:, 2]
    return chain + np.outer(response, corners @ chain) / (1 / tension - corners @ response)


def cool(cities, rings, temperatures, tensions, rounds, step):
    x, y, variances = cities.T.astype(float), rings[0].T.astype(float), 0
    for stage, (temperature, tension) in enumerate(zip(temperatures, tensions, strict=True), 1):
        for _ in range(rounds):
            squares = (x[:, :1] - y[:, 0]) ** 2 + (x[:, 1:] - y[:, 1]) ** 2
            v = softmax(squares / 2 + variances, temperature)
            loads, pulls = v.sum(axis=0), v.T @ x
            if step:
                bend = np.roll(y, 1, axis=0) - 2 * y + np.roll(y, -1, axis=0)
                force = pulls - loads[:, None] * y + tension * bend
                y = y + np.minimum(step, 1 / (loads + 2 * tension))[:, None] * force
            else:
                y, variances = settle(loads, pulls, tension), temperature / (loads + 2 * tension)
        rings[stage] = y.T


def neighbours(z):
    return np.roll(z, 1, axis=-1) + np.roll(z, -1, axis=-1)


def balance(fields, multipliers, temperature):
    means = softmax(fields - multipliers, temperature)
    for _ in range(3):
        loads = means.sum(axis=0)
        multipliers -= temperature * np.log(loads)
        means /= loads
        means /= means.sum(axis=1, keepdims=True)
    return means


def saturated(v):
    return (v**2).sum() / len(v) > 0.99


def two_potts(costs, v, q, temperatures, rounds, coincidence, reward):
    costs, z = costs.astype(float), q.T.astype(float)
    g, h = np.zeros((2, len(costs)))

    def field(z):
        return costs @ (neighbours(z) / 2 + coincidence * z) - reward * z

    for temperature in temperatures:
        for _ in range(rounds):
            means = balance(field(z), g, temperature)
            z = balance(field(means).T, h, temperature).T
        if saturated(means):
            break
    v[:], q[:] = means, z.T


def potts(costs, v, temperatures, orders, rounds, crowding, reward):
    for temperature, order in zip(temperatures, orders, strict=True):
        for i in np.tile(order, rounds):
            field = neighbours(costs[i] @ v) + crowding * v.sum(axis=0) - reward * v[i]
            v[i] = softmax(field, temperature)
        if saturated(v):
            break


def hopfield_tank(costs, u, steps, step, weights, active):
    clash, activity, length = weights
    u = u.T.astype(float)
    for _ in range(steps):
        v = expit(u)
        rivals = v.sum(axis=0) + v.sum(axis=1, keepdims=True) - 2 * v
        force = clash * rivals + activity * (v.sum() - active) + length * costs @ neighbours(v)
        u -= step * (u + force)
    return expit(u).T
