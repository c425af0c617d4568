"""L2 normalisation of rows, of which torch's gradient takes six passes."""

import numba
import numpy as np

from models_zoo.nn.kernels import Array, Decorator

LEAST = 1e-12
summing: Decorator = numba.njit(cache=True, fastmath={"contract", "reassoc"}, error_model="numpy")


@summing
def forward(x: Array, scales: Array, out: Array) -> None:
    for i in range(len(x)):
        squares = np.float32(0)
        for j in range(x.shape[1]):
            squares += x[i, j] * x[i, j]
        scales[i] = scale = np.float32(1) / max(np.sqrt(squares), np.float32(LEAST))
        for j in range(x.shape[1]):
            out[i, j] = x[i, j] * scale


@summing
def backward(unit: Array, scales: Array, grad: Array, out: Array) -> None:
    for i in range(len(unit)):
        along, scale = np.float32(0), scales[i]
        for j in range(unit.shape[1]):
            along += unit[i, j] * grad[i, j]
        for j in range(unit.shape[1]):
            out[i, j] = (grad[i, j] - along * unit[i, j]) * scale
