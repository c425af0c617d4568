"""Batch norm, dropout and activation in one pass over memory. No mask is ever stored."""

from typing import Any

import numpy as np
from numba import float32 as f32
from numba import int32 as i32
from numba import prange
from numba import uint32 as u32

from models_zoo.nn.kernels import BLOCK, Array, inlined, parallel, serial


@inlined
def _kept(position: int, cut: int, boost: float) -> float:
    """Dropout's factor, from a hash of the element's seeded position."""
    bits = u32(u32(position) * u32(0x9E3779B1))
    bits = u32(u32(bits ^ (bits >> u32(15))) * u32(0x85EBCA6B))
    bits = u32(u32(bits ^ (bits >> u32(13))) * u32(0xC2B2AE35))
    return boost if i32(bits >> u32(8)) >= i32(cut) else f32(0)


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
def _add_moments(x: Array, origin: Array, total: Array, squares: Array) -> None:
    for i in range(len(x)):
        for j in range(x.shape[1]):
            offset = x[i, j] - origin[j]
            total[j] += offset
            squares[j] += offset * offset


@serial
def _column_sums(blocks: Array) -> Array:
    sums = np.zeros(blocks.shape[1:], np.float64)
    for block in blocks:
        sums += block
    return sums


@parallel
def _block_moments(x: Array, sums: Array) -> None:
    for block in prange(len(sums)):
        _add_moments(x[block * BLOCK : (block + 1) * BLOCK], x[0], sums[block, 0], sums[block, 1])


@serial
def batch_statistics(x: Array, means: Array, variances: Array, momentum: float) -> Array:
    """The columns' means and variances. The running ones are moved towards them."""
    rows, width = x.shape
    sums = np.zeros((-(-rows // BLOCK), 2, width), np.float32)
    _block_moments(x, sums)  # about the first row, or a large mean would drown the variance
    offset, square = _column_sums(sums) / rows
    statistics = np.empty((2, width), np.float32)
    for j in range(width):
        mean, variance = x[0, j] + offset[j], max(square[j] - offset[j] ** 2, 0)
        statistics[0, j], statistics[1, j] = mean, variance
        means[j] += momentum * (mean - means[j])
        variances[j] += momentum * (variance * rows / (rows - 1) - variances[j])
    return statistics


@serial
def _forward_rows(
    x: Array, affine: Array, swish: bool, slope: float, seed: int, dropout: float, out: Array
) -> None:
    centre, scale, shift = affine[0], affine[1], affine[2]
    cut, boost, width = i32(dropout * 2**24), f32(1 / (1 - dropout)), x.shape[1]
    for i in range(len(x)):
        row, result, first = x[i], out[i], u32(seed + i * width)
        for j in range(width):
            z = (row[j] - centre[j]) * scale[j] + shift[j]
            if cut:
                z *= _kept(first + u32(j), cut, boost)
            if swish:
                result[j] = z * _sigmoid(z)
            else:
                result[j] = z if z > 0 else z * f32(slope)


@parallel
def forward(
    x: Array, affine: Array, swish: bool, slope: float, seed: int, dropout: float, out: Array
) -> None:
    """activation(dropout((x - centre) * scale + shift)); those three are the rows of `affine`."""
    for block in prange(-(-len(x) // BLOCK)):
        low, high = block * BLOCK, (block + 1) * BLOCK
        start = seed + np.int64(low) * x.shape[1]
        _forward_rows(x[low:high], affine, swish, slope, start, dropout, out[low:high])


@serial
def _backward_rows(
    x: Array,
    affine: Array,
    swish: bool,
    slope: float,
    seed: int,
    dropout: float,
    grad: Array,
    out: Array,
    sums: Array,
) -> None:
    centre, scale, shift = affine[0], affine[1], affine[2]
    by_shift, by_scale, by_slope = sums[0], sums[1], sums[2]
    cut, boost, width = i32(dropout * 2**24), f32(1 / (1 - dropout)), x.shape[1]
    # Several short loops, as the compiler gives up vectorising one that writes to four arrays.
    for i in range(len(x)):
        row, incoming, result, first = x[i], grad[i], out[i], u32(seed + i * width)
        if swish:
            for j in range(width):
                kept = _kept(first + u32(j), cut, boost) if cut else f32(1)
                z = ((row[j] - centre[j]) * scale[j] + shift[j]) * kept
                gate = _sigmoid(z)
                result[j] = incoming[j] * kept * gate * (f32(1) + z * (f32(1) - gate))
        else:
            for j in range(width):
                kept = _kept(first + u32(j), cut, boost) if cut else f32(1)
                z, passed = (row[j] - centre[j]) * scale[j] + shift[j], incoming[j] * kept
                result[j] = passed * (f32(1) if z > 0 else f32(slope))
                by_slope[j] += passed * min(z, f32(0))
        for j in range(width):
            by_shift[j] += result[j]
            by_scale[j] += result[j] * (row[j] - centre[j])


@parallel
def _backward_blocks(
    x: Array,
    affine: Array,
    swish: bool,
    slope: float,
    seed: int,
    dropout: float,
    grad: Array,
    out: Array,
    sums: Array,
) -> None:
    for block in prange(len(sums)):
        low, high = block * BLOCK, (block + 1) * BLOCK
        start = seed + np.int64(low) * x.shape[1]
        rows = x[low:high], grad[low:high], out[low:high]
        _backward_rows(rows[0], affine, swish, slope, start, dropout, rows[1], rows[2], sums[block])


def backward(
    x: Array, affine: Array, settings: tuple[bool, float, int, float], grad: Array, out: Array
) -> Array:
    """Fills `out` with the gradient after the affine map. Returns those of shift, scale, slope."""
    sums = np.zeros((-(-len(x) // BLOCK), 3, x.shape[1]), np.float32)
    _backward_blocks(x, affine, *settings, grad, out, sums)
    return sums.sum(axis=0)


@parallel
def backward_through_norm(x: Array, affine: Array, mean: Array, tilt: Array, grad: Array) -> None:
    centre, scale = affine[0], affine[1]
    for i in prange(len(x)):
        row, result = x[i], grad[i]
        for j in range(x.shape[1]):
            result[j] = (result[j] - mean[j] - (row[j] - centre[j]) * tilt[j]) * scale[j]
