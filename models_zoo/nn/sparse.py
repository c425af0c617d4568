"""Constant sparse matrices, multiplied without a tensor for each entry."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import torch
from scipy.sparse import csr_array
from torch import Tensor
from torch.nn import functional as F


@dataclass
class SparseMatrix:
    """In CSR form; without `values` every entry is one. The transpose is made once, on demand."""

    indptr: Tensor
    indices: Tensor
    values: Tensor | None
    transposer: Callable[[], "SparseMatrix"] | None = None
    """None for a symmetric matrix."""

    @classmethod
    def from_scipy(cls, matrix: csr_array, device: torch.device) -> Self:
        parts = matrix.indptr, matrix.indices, matrix.data
        indptr, indices, values = (torch.from_numpy(part).to(device) for part in parts)
        return cls(indptr, indices, values, lambda: cls.from_scipy(matrix.T.tocsr(), device))

    @classmethod
    def summing(cls, groups: Tensor, count: int) -> Self:
        """The matrix that adds row i into row groups[i] of `count` rows."""
        spread = cls(torch.arange(len(groups) + 1, device=groups.device), groups, None)
        ordered, members = groups.sort(stable=True)
        return cls(pointers(ordered, count), members, None, lambda: spread)

    @cached_property
    def _transpose(self) -> "SparseMatrix | None":
        return self.transposer() if self.transposer else None

    @property
    def T(self) -> "SparseMatrix":
        return self._transpose or self

    @cached_property
    def _by_column(self) -> Tensor:
        """The entries in the order that the transpose has them."""
        return self.indices.argsort(stable=True)

    def dropped(self, rate: float) -> "SparseMatrix":
        assert self.values is not None
        values = dropped(self.values, rate)
        transposed = replace(self.T, values=values.index_select(0, self._by_column))
        return replace(self, values=values, transposer=lambda: transposed)

    def times(self, dense: Tensor) -> Tensor:
        """The product, outside autograd. An embedding bag is torch's fastest form of it."""
        return F.embedding_bag(
            self.indices,
            dense.detach().contiguous(),
            self.indptr,
            mode="sum",
            per_sample_weights=None if self.values is None else self.values.to(dense.dtype),
            include_last_offset=True,
        )

    def __matmul__(self, dense: Tensor) -> Tensor:
        return _Product.apply(dense, self)


def dropped(x: Tensor, rate: float) -> Tensor:
    """Dropout of constants. On a processor, torch's own draws its mask far more slowly."""
    return torch.rand_like(x).ge_(rate).mul_(x).div_(1 - rate)


def pointers(ordered: Tensor, count: int) -> Tensor:
    """Where each of `count` rows starts, and the last ends, in a sorted list of row numbers."""
    rows = torch.arange(count + 1, device=ordered.device, dtype=ordered.dtype)
    return torch.searchsorted(ordered, rows, out_int32=ordered.dtype == torch.int32)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, dense: Tensor, matrix: SparseMatrix) -> Tensor:
        ctx.matrix = matrix
        return matrix.times(dense)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None]:
        return ctx.matrix.T.times(grad), None
