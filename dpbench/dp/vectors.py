"""The kernel's inner loops, as explicit LLVM vectors with one instance in each lane.

A table of two axes is [node, lane] with 64 bytes a node. A table of one axis has a single lane.
"""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from dpbench.dp.wiring import LOOKAHEAD

intrinsic: Any = extending.intrinsic  # Its annotation counts the typing context as an argument.
_INDEX = ir.IntType(64)


class _Lanes:
    """Emits the operations on one table's vectors."""

    def __init__(self, context: Any, builder: Any, table_type: Any, table: Any) -> None:
        self.builder = builder
        self.real = isinstance(table_type.dtype, types.Float)
        self.count = 512 // table_type.dtype.bitwidth if table_type.ndim == 2 else 1
        self.type = ir.VectorType(context.get_data_type(table_type.dtype), self.count)
        self.nodes = self.pointer(context.make_array(table_type)(context, builder, table).data)

    def pointer(self, address: Any) -> Any:
        return self.builder.bitcast(address, self.type.as_pointer())

    def node(self, slot: Any) -> Any:
        return self.builder.gep(self.nodes, [self.builder.zext(slot, _INDEX)])

    def load(self, slot: Any) -> Any:
        return self.builder.load(self.node(slot), align=4)

    def apply(self, operation: str, a: Any, b: Any) -> Any:
        if operation in ("min", "max"):
            compare = self.builder.fcmp_ordered if self.real else self.builder.icmp_signed
            return self.builder.select(compare("<" if operation == "min" else ">", a, b), a, b)
        name = "mul" if operation == "product" else "add"
        return getattr(self.builder, f"f{name}" if self.real else name)(a, b)


def _keep_rolled(module: Any, branch: Any) -> None:
    """Unrolled, a minimum becomes a mispredicted branch; vectorised, a slow gather."""
    loop = ir.MDValue(module, [], name=str(len(module.metadata)))
    hints = ["llvm.loop.unroll.disable"], ["llvm.loop.vectorize.enable", cgutils.false_bit]
    loop.operands = loop, *map(module.add_metadata, hints)
    branch.set_metadata("llvm.loop", loop)


def _prefetch(builder: Any, address: Any, locality: int) -> None:
    word = ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, word, word, word])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(
        function, [builder.bitcast(address, cgutils.voidptr_t), word(0), word(locality), word(1)]
    )


@intrinsic
def prefetch(_: Any, row: Any, index: Any) -> Any:
    """Send for `row[index]`, so that it is in the cache when it is read, once."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        array, place = context.make_array(row)(context, builder, arguments[0]), arguments[1:]
        _prefetch(builder, cgutils.get_item_pointer(context, builder, row, array, place), 0)

    return types.void(row, types.intp), emit


@intrinsic(prefer_literal=True)
def fill_cell(
    _: Any, semiring: Any, far: Any, table: Any, slot: Any, pairs: Any, shift: Any, span: Any
) -> Any:
    """table[slot] = plus over the span of `pairs` of times(table[a], table[b]).

    If the table is `far`, out of the cache, later terms' operands are sent for meanwhile.
    """
    plus, times = semiring.literal_value.split("-")

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        lanes = _Lanes(context, builder, table, arguments[2])
        packed, bits = context.make_array(pairs)(context, builder, arguments[4]).data, arguments[5]
        mask = builder.sub(builder.shl(_INDEX(1), bits), _INDEX(1))

        def operands(index: Any) -> tuple[Any, Any]:
            pair = builder.zext(builder.load(builder.gep(packed, [index])), _INDEX)
            return builder.lshr(pair, bits), builder.and_(pair, mask)

        def term(index: Any) -> Any:
            if far.literal_value:
                _prefetch(
                    builder, lanes.node(operands(builder.add(index, _INDEX(LOOKAHEAD)))[0]), 3
                )
            return lanes.apply(times, *map(lanes.load, operands(index)))

        begin, end = (
            builder.zext(at, _INDEX) for at in cgutils.unpack_tuple(builder, arguments[6])
        )
        total = cgutils.alloca_once_value(builder, term(begin))
        second = builder.add(begin, _INDEX(1))
        with cgutils.for_range_slice(builder, second, end, _INDEX(1)) as (index, _):
            builder.store(lanes.apply(plus, builder.load(total), term(index)), total)
            body = builder.block
        _keep_rolled(builder.module, body.terminator)
        builder.store(builder.load(total), lanes.node(arguments[3]), align=4)

    return types.void(semiring, far, table, slot, pairs, shift, span), emit


@intrinsic
def copy_square(_: Any, table: Any, slots: Any, values: Any, row: Any, column: Any) -> Any:
    """values[row + lane, column + k] = table[slots[column + k], lane], for a square of lanes."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        lanes = _Lanes(context, builder, table, arguments[0])
        chosen = context.make_array(slots)(context, builder, arguments[1]).data
        output = context.make_array(values)(context, builder, arguments[2])
        top, left = arguments[3:]
        count, half = lanes.count, lanes.count // 2
        places = (builder.gep(chosen, [builder.add(left, _INDEX(k))]) for k in range(count))
        square = [lanes.load(builder.load(place)) for place in places]
        zips = [
            ir.VectorType(ir.IntType(32), count)(
                [at + k // 2 + k % 2 * count for k in range(count)]
            )
            for at in (0, half)
        ]
        for _ in range(half.bit_length()):  # Zipping the halves log2(count) times transposes.
            square = [
                builder.shuffle_vector(square[k // 2], square[half + k // 2], zips[k % 2])
                for k in range(count)
            ]
        for lane, vector in enumerate(square):
            place = [builder.add(top, _INDEX(lane)), left]
            address = cgutils.get_item_pointer(context, builder, values, output, place)
            builder.store(vector, lanes.pointer(address), align=4)

    return types.void(table, slots, values, types.int64, types.int64), emit
