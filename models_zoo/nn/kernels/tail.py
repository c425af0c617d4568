"""Batch norm, dropout and activation in one pass over memory. No mask is ever stored.

Rows are too short to vectorise well, so the loops run over strips of several rows, against
columns' constants that are repeated to the same length.
"""

from math import gcd
from typing import Any

import numpy as np
from numba import float32 as f32
from numba import int32 as i32
from numba import prange
from numba import uint32 as u32

from models_zoo.nn.kernels import Array, inlined, parallel, serial

EPSILON = 1e-5
STRIPS = 32
"""In a block. Sums are taken block by block, so that no result depends on the thread count."""
SCALE, SHIFT, CENTRE, PRECISION = range(4)

Settings = tuple[bool, float, float, int]
"""Whether the activation is swish, else its slope below zero; dropout's rate and seed."""


@inlined
def _kept(position: int, cut: int, boost: float) -> float:
    """Dropout's factor, from a hash of the element's seeded position."""
    bits = u32(position)
    # NumPy's functions stay in 32 bits, where Numba's operators would widen to 64.
    for factor, shift in ((0x9E3779B1, 15), (0x85EBCA6B, 13)):
        bits = np.multiply(bits, u32(factor))
        bits = np.bitwise_xor(bits, np.right_shift(bits, u32(shift)))
    bits = np.right_shift(np.multiply(bits, u32(0xC2B2AE35)), u32(8))
    return boost if np.greater_equal(i32(bits), i32(cut)) else f32(0)


@inlined
def _sigmoid(z: Any) -> Any:
    """With an exponential that vectorises: a power of two times a Taylor series."""
    t = min(max(-z, f32(-80)), f32(80))
    power = np.floor(t * f32(1.442695041) + f32(0.5))
    r = t - power * f32(0.693359375) + power * f32(2.12194440e-4)
    series = f32(1 / 24) + r * (f32(1 / 120) + r * f32(1 / 720))
    series = f32(1) + r * (f32(1) + r * (f32(0.5) + r * (f32(1 / 6) + r * series)))
    return f32(1) / (f32(1) + series * np.int32((i32(power) + 127) << 23).view(np.float32))


@serial
def _repeated(constants: Array) -> Array:
    """Each row as long as a strip: at least 256 elements, and whole vectors of 32."""
    width = constants.shape[1]
    whole = 32 // gcd(width, 32) * width
    strips = np.empty((len(constants), -(-256 // whole) * whole), np.float32)
    for row in range(len(constants)):
        for start in range(0, strips.shape[1], width):
            for j in range(width):
                strips[row, start + j] = constants[row, j]
    return strips


@serial
def _empty_sums(size: int, strip: int) -> Array:
    return np.zeros((-(-size // (STRIPS * strip)), 3, strip), np.float32)


@serial
def _by_column(blocks: Array, width: int) -> Array:
    strips, sums = np.zeros(blocks.shape[1:]), np.zeros((3, width))
    for block in range(len(blocks)):
        for row in range(3):
            for j in range(blocks.shape[2]):
                strips[row, j] += blocks[block, row, j]
    for row in range(3):
        for start in range(0, blocks.shape[2], width):
            for j in range(width):
                sums[row, j] += strips[row, start + j]
    return sums


@inlined
def _starts(block: int, strip: int, size: int) -> range:
    first: Any = np.int64(block) * STRIPS * strip
    return range(first, min(first + STRIPS * strip, size), strip)


@serial
def _add_moments(x: Array, origin: Array, total: Array, squares: Array) -> None:
    for j in range(len(x)):
        offset = x[j] - origin[j]
        total[j] += offset
        squares[j] += offset * offset


@parallel
def _moments(x: Array, origin: Array, sums: Array) -> None:
    strip = len(origin)
    for block in prange(len(sums)):
        for at in _starts(block, strip, len(x)):
            _add_moments(x[at : at + strip], origin, sums[block, 0], sums[block, 1])


@serial
def normalisation(
    x: Array,
    bias: Array,
    weight: Array,
    mean: Array,
    variance: Array,
    measures: bool,
    momentum: float,
) -> Array:
    """The columns' constants. If it `measures` the batch, the running statistics are updated."""
    (rows, width), constants = x.shape, np.empty((4, x.shape[1]), np.float32)
    sums = np.zeros((3, width))
    if measures:
        origin = _repeated(x[:1])[0]  # or a large mean would drown the variance
        blocks = _empty_sums(x.size, len(origin))
        _moments(x.ravel(), origin, blocks)
        sums = _by_column(blocks, width)
    for j in range(width):
        centre, spread = mean[j], variance[j]
        if measures:
            offset = sums[0, j] / rows
            centre, spread = x[0, j] + offset, max(sums[1, j] / rows - offset**2, 0)
            mean[j] += momentum * (centre - mean[j])
            variance[j] += momentum * (spread * rows / (rows - 1) - variance[j])
        precision = 1 / np.sqrt(spread + EPSILON)
        constants[SCALE, j], constants[SHIFT, j] = weight[j] * precision, bias[j]
        constants[CENTRE, j], constants[PRECISION, j] = centre, precision
    return constants


@serial
def only_bias(bias: Array) -> Array:
    constants = np.zeros((4, len(bias)), np.float32)
    for j in range(len(bias)):
        constants[SCALE, j], constants[SHIFT, j] = 1, bias[j]
    return constants


@serial
def _activate(x: Array, strips: Array, settings: Settings, at: int, out: Array) -> None:
    swish, slope, dropout, seed = settings
    cut, boost, first = i32(dropout * 2**24), f32(1 / (1 - dropout)), u32(seed + at)
    for j in range(len(x)):
        z = (x[j] - strips[CENTRE, j]) * strips[SCALE, j] + strips[SHIFT, j]
        if cut:
            z *= _kept(first + u32(j), cut, boost)
        if swish:
            out[j] = z * _sigmoid(z)
        else:
            out[j] = z if z > 0 else z * f32(slope)


@serial
def _add(x: Array, out: Array) -> None:
    for j in range(len(x)):
        out[j] += x[j]


@parallel
def forward(x: Array, constants: Array, settings: Settings, residual: Array, out: Array) -> None:
    """activation(dropout((x - centre) * scale + shift)) + residual, on flat arrays."""
    strips = _repeated(constants[:PRECISION])
    strip = strips.shape[1]
    for block in prange(-(-len(x) // (STRIPS * strip))):
        for at in _starts(block, strip, len(x)):
            _activate(x[at : at + strip], strips, settings, at, out[at : at + strip])
            _add(residual[at : at + strip], out[at : at + strip])


@serial
def _deactivate(
    x: Array, strips: Array, settings: Settings, at: int, grad: Array, out: Array, sums: Array
) -> None:
    swish, slope, dropout, seed = settings
    cut, boost, first = i32(dropout * 2**24), f32(1 / (1 - dropout)), u32(seed + at)
    for j in range(len(x)):
        kept = _kept(first + u32(j), cut, boost) if cut else f32(1)
        z = (x[j] - strips[CENTRE, j]) * strips[SCALE, j] + strips[SHIFT, j]
        if swish:
            gate = _sigmoid(z * kept)
            out[j] = grad[j] * kept * gate * (f32(1) + z * kept * (f32(1) - gate))
        else:
            passed = grad[j] * kept
            out[j] = passed * (f32(1) if z > 0 else f32(slope))
            sums[2, j] += passed * min(z, f32(0))
    for j in range(len(x)):  # the compiler gives up on one loop that writes to four arrays
        sums[SHIFT, j] += out[j]
        sums[SCALE, j] += out[j] * (x[j] - strips[CENTRE, j])


@serial
def _denormalise(x: Array, strips: Array, pulls: Array, grad: Array) -> None:
    for j in range(len(x)):
        pull = pulls[SHIFT, j] + (x[j] - strips[CENTRE, j]) * pulls[SCALE, j]
        grad[j] = (grad[j] - pull) * strips[SCALE, j]


@parallel
def backward(
    x: Array, constants: Array, settings: Settings, share: float, grad: Array, out: Array
) -> Array:
    """Fills `out` with the gradient of x, and returns those of weight, bias and slope by column.

    `share` is each row's share in the statistics: zero for running ones, negative for none.
    """
    strips, width = _repeated(constants[:PRECISION]), constants.shape[1]
    strip = strips.shape[1]
    blocks = _empty_sums(len(x), strip)
    for block in prange(len(blocks)):
        for at in _starts(block, strip, len(x)):
            end = at + strip
            _deactivate(x[at:end], strips, settings, at, grad[at:end], out[at:end], blocks[block])
    sums, pulls = _by_column(blocks, width), np.empty((2, width), np.float32)
    for j in range(width):
        sums[SCALE, j] *= constants[PRECISION, j]
        pulls[SCALE, j] = sums[SCALE, j] * constants[PRECISION, j] * share
        pulls[SHIFT, j] = sums[SHIFT, j] * share
    if share >= 0:
        repeated = _repeated(pulls)
        for block in prange(len(blocks)):
            for at in _starts(block, strip, len(x)):
                _denormalise(x[at : at + strip], strips, repeated, out[at : at + strip])
    return sums.astype(np.float32)
