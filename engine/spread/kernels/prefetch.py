"""The LLVM prefetch intrinsic, which numba does not expose."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

# The operands of `llvm.prefetch`.
_READ_ACCESS = 0
_MAX_LOCALITY = 3
_DATA_CACHE = 1


@intrinsic
def prefetch(_typing_context: Any, array: Any, index: Any) -> Any:
    """In a kernel, `prefetch(array, index)` starts to load that element. An out-of-bounds `index` is harmless."""

    def generate_code(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        operands = [address, *map(cgutils.int32_t, (_READ_ACCESS, _MAX_LOCALITY, _DATA_CACHE))]
        function_type = cgutils.ir.FunctionType(cgutils.ir.VoidType(), [operand.type for operand in operands])
        builder.call(cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0"), operands)

    return types.void(array, types.intp), generate_code
