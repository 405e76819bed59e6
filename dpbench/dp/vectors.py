"""The kernel's inner loops, as explicit LLVM vectors with one instance in each lane.

A table of two axes is [node, lane] with 64 bytes a node. A table of one axis has a single lane.
"""

from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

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

    def load(self, slot_address: Any) -> Any:
        return self.builder.load(self.node(self.builder.load(slot_address)), align=4)

    def apply(self, operation: str, a: Any, b: Any) -> Any:
        if operation in ("min", "max"):
            compare = self.builder.fcmp_ordered if self.real else self.builder.icmp_signed
            return self.builder.select(compare("<" if operation == "min" else ">", a, b), a, b)
        name = "mul" if operation == "product" else "add"
        return getattr(self.builder, f"f{name}" if self.real else name)(a, b)


@intrinsic(prefer_literal=True)
def fill_cell(
    _: Any, semiring: Any, table: Any, slot: Any, pairs: Any, first: Any, stop: Any
) -> Any:
    """table[slot] = plus over pairs[first:stop] of times(table[a], table[b])."""
    plus, times = semiring.literal_value.split("-")

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        lanes = _Lanes(context, builder, table, arguments[1])
        operands = context.make_array(pairs)(context, builder, arguments[3]).data

        def term(index: Any) -> Any:
            a = builder.gep(operands, [builder.add(index, index)])
            return lanes.apply(times, lanes.load(a), lanes.load(builder.gep(a, [_INDEX(1)])))

        begin, end = (builder.zext(bound, _INDEX) for bound in arguments[4:])
        total = cgutils.alloca_once_value(builder, term(begin))
        second = builder.add(begin, _INDEX(1))
        with cgutils.for_range_slice(builder, second, end, _INDEX(1)) as (index, _):
            builder.store(lanes.apply(plus, builder.load(total), term(index)), total)
        builder.store(builder.load(total), lanes.node(arguments[2]), align=4)

    return types.void(semiring, table, slot, pairs, first, stop), emit


@intrinsic
def copy_square(_: Any, table: Any, slots: Any, values: Any, row: Any, column: Any) -> Any:
    """values[row + lane, column + k] = table[slots[column + k], lane], for a square of lanes."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        lanes = _Lanes(context, builder, table, arguments[0])
        chosen = context.make_array(slots)(context, builder, arguments[1]).data
        output = context.make_array(values)(context, builder, arguments[2])
        top, left = arguments[3:]
        count, half = lanes.count, lanes.count // 2
        square = [
            lanes.load(builder.gep(chosen, [builder.add(left, _INDEX(k))])) for k in range(count)
        ]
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
