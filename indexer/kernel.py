"""Loops compiled by Numba once, and from then on loaded without it.

Importing Numba and waking its cache takes longer than a whole query. So a kernel's machine code is
kept in the user's cache folder, where LLVM alone can load it in a twentieth of the time.

A kernel takes only C-contiguous arrays, writes its results into some of them, allocates nothing,
and uses only constants of its own module. It runs without the interpreter's lock.
"""

import ctypes
import hashlib
import inspect
import logging
import threading
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path

Layout = tuple[tuple[np.dtype[Any], int], ...]  # each argument's dtype and number of dimensions
ENTRY = "fones_kernel"
_llvm_lock = threading.Lock()


def kernel(function: Callable[..., None]) -> Callable[..., None]:
    @wraps(function)
    def call(*arrays: NDArray[Any]) -> None:
        if not all(array.flags.c_contiguous for array in arrays):
            raise ValueError(f"{function.__name__} takes only C-contiguous arrays")
        with _llvm_lock:
            entry, _engine = _load(function, tuple((a.dtype, a.ndim) for a in arrays))
        addresses = (ctypes.c_void_p * len(arrays))(*(array.ctypes.data for array in arrays))
        sizes = np.array([size for array in arrays for size in array.shape], np.intp)
        entry(addresses, sizes.ctypes.data)

    return call


def discard_damaged_kernels() -> bool:
    """Says whether there were any. Each is compiled again when it is next called."""
    damaged = [path for path in user_cache_path("fones").glob("*.o") if not _read_cached(path)]
    for path in damaged:
        with suppress(OSError):
            path.unlink()
    return bool(damaged)


@cache
def _load(function: Callable[..., None], layout: Layout) -> tuple[Callable[..., None], object]:
    """The kernel's entry point, and the engine that must outlive it."""
    import llvmlite
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    processor = {
        "cpu": llvm.get_host_cpu_name(),
        "features": llvm.get_host_cpu_features().flatten(),
    }
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        **processor, opt=3, jit=True
    )
    sources = [Path(file).read_bytes() for file in (inspect.getfile(function), __file__)]
    key = repr((function.__name__, layout, sources, processor, llvmlite.__version__))
    path = user_cache_path("fones") / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.o"

    code = _read_cached(path)
    if code is None:
        _explain_the_wait()
        code = _machine_code(_compile(function, layout), machine)
        _write_cached(path, code)
    engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    engine.add_object_file(llvm.ObjectFileRef.from_data(code))
    engine.finalize_object()
    prototype = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p)
    return prototype(engine.get_function_address(ENTRY)), engine


@cache
def _explain_the_wait() -> None:
    logging.getLogger("fones").info("Compiling for this processor; this happens only once.")


def _compile(function: Callable[..., None], layout: Layout) -> str:
    """LLVM's text for a C function that takes the arrays' addresses and sizes."""
    import numba

    options: dict[str, Any] = {"fastmath": True, "error_model": "numpy", "forceinline": True}
    places = iter(range(sum(dimensions for _, dimensions in layout)))
    arguments = [
        f"carray(addresses[{number}], "
        f"({''.join(f'sizes[{next(places)}], ' for _ in range(dimensions))}), np.{dtype})"
        for number, (dtype, dimensions) in enumerate(layout)
    ]
    names = {"carray": numba.carray, "np": np}
    without_runtime: dict[str, Any] = options | {"_nrt": False}
    names["body"] = numba.njit(function, **without_runtime)
    unpack = eval(f"lambda addresses, sizes: body({', '.join(arguments)})", names)
    pointer = numba.types.CPointer
    signature = numba.void(pointer(numba.types.voidptr), pointer(numba.intp))
    compiled = numba.cfunc(signature, **options)(unpack)
    return compiled.inspect_llvm().replace(compiled.native_name, ENTRY)


def _machine_code(text: str, machine: Any) -> bytes:
    """Strip away all that the entry point does not use, and with it Numba's runtime."""
    import llvmlite.binding as llvm

    module = llvm.parse_assembly(text)
    for routine in module.functions:
        if not routine.is_declaration and routine.name != ENTRY:
            routine.linkage = llvm.Linkage.internal
    builder = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=1))
    builder.getModulePassManager().run(module, builder)
    if any(routine.name.startswith(("numba_", "NRT_")) for routine in module.functions):
        raise TypeError("a kernel must neither raise nor allocate")
    return machine.emit_object(module)


def _read_cached(path: Path) -> bytes | None:
    """The cached code, if it is whole: damaged code would crash the process."""
    with suppress(OSError):
        stored = path.read_bytes()
        if hashlib.sha256(stored[32:]).digest() == stored[:32]:
            return stored[32:]
    return None


def _write_cached(path: Path, code: bytes) -> None:
    with suppress(OSError):  # With no place to keep it, each process compiles its own.
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(uuid.uuid4().hex)
        draft.write_bytes(hashlib.sha256(code).digest() + code)
        draft.replace(path)
