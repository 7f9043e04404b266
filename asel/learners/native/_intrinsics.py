"""Processor instructions that numba has no name for."""

from typing import Any

import numba
from llvmlite import ir
from numba.extending import intrinsic


@intrinsic
def lowest_bit(context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(numba.boolean, True))

    return numba.uint64(numba.uint64), generate


@intrinsic
def prefetch(context: Any, address: Any) -> Any:
    """Asks for a cache line ahead of its use. No address can make it fail."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = builder.inttoptr(arguments[0], ir.IntType(8).as_pointer())
        for_reading, keep, is_data = map(ir.IntType(32), (0, 3, 1))
        operands = [pointer, for_reading, keep, is_data]
        kind = ir.FunctionType(ir.VoidType(), [operand.type for operand in operands])
        builder.call(builder.module.declare_intrinsic("llvm.prefetch", [pointer.type], kind), operands)

    return numba.void(numba.uint64), generate
