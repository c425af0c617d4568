"""32 columns of a row, held in vector registers. For use inside compiled loops only.

Over rows this short, the compiler's own vectorisation spends more on setting each loop up than on
running it, and sums through memory. A row is instead taken as `range(0, width, LANES)`. A part that
would pass the row's end steps back to end with it, so some columns are worked out twice.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

LANES = 32
PART = 8
"""Also the least width of a row."""

_WHOLE, _PART = (ir.VectorType(ir.FloatType(), count) for count in (LANES, PART))


class _Lanes(types.Type):
    pass


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: _Lanes) -> None:
        super().__init__(manager, kind, _WHOLE)


_lanes = _Lanes("lanes")


def _shuffled(builder: Any, first: Any, second: Any, places: Any) -> Any:
    mask = ir.Constant(ir.VectorType(ir.IntType(32), len(places)), list(places))
    return builder.shuffle_vector(first, second, mask)


def _pointers(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    kind, (matrix, row, start, end) = signature.args[0], arguments[:4]
    array, last = (
        context.make_array(kind)(context, builder, matrix),
        builder.sub(end, end.type(PART)),
    )
    pointers = []
    for offset in range(0, LANES, PART):
        column = builder.add(start, start.type(offset))
        column = builder.select(builder.icmp_signed("<", column, last), column, last)
        pointer = cgutils.get_item_pointer(context, builder, kind, array, [row, column])
        pointers.append(builder.bitcast(pointer, _PART.as_pointer()))
    return pointers


@intrinsic
def load(typer: Any, matrix: Any, row: Any, start: Any, end: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointers = _pointers(context, builder, signature, arguments)
        a, b, c, d = (builder.load(pointer, align=4) for pointer in pointers)
        halves = (_shuffled(builder, *pair, range(2 * PART)) for pair in ((a, b), (c, d)))
        return _shuffled(builder, next(halves), next(halves), range(LANES))

    return _lanes(matrix, types.intp, types.intp, types.intp), generate


@intrinsic
def store(typer: Any, matrix: Any, row: Any, start: Any, end: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        for part, pointer in enumerate(_pointers(context, builder, signature, arguments)):
            places = range(part * PART, (part + 1) * PART)
            builder.store(_shuffled(builder, arguments[4], arguments[4], places), pointer, align=4)

    return types.void(matrix, types.intp, types.intp, types.intp, _lanes), generate


@intrinsic
def spread(typer: Any, number: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(ir.Constant(_WHOLE, None), arguments[0], ir.IntType(32)(0))
        return _shuffled(builder, first, first, [0] * LANES)

    return _lanes(types.float32), generate


@intrinsic
def add_times(typer: Any, total: Any, factor: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        product = builder.fmul(*arguments[1:], flags=["contract"])
        return builder.fadd(arguments[0], product, flags=["contract"])

    return _lanes(_lanes, _lanes, _lanes), generate


@intrinsic
def if_greater(typer: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *arguments[:2]), *arguments[2:])

    return _lanes(_lanes, _lanes, _lanes, _lanes), generate
