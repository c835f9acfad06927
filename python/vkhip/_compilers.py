"""Being called from a function that PyTorch or JAX is compiling."""

import contextlib
import functools
import sys
from collections.abc import Callable
from typing import ParamSpec, TypeVar

import numpy as np

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def uncompiled(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Has `torch.compile` break its graph and call `function` as it is, without importing PyTorch."""
    disabled: Callable[Arguments, Result] | None = None

    @functools.wraps(function)
    def call(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        nonlocal disabled
        if disabled is None and "torch._dynamo" in sys.modules:
            disabled = sys.modules["torch"].compiler.disable(function)
        return (disabled or function)(*arguments, **keywords)

    return call


def are_traced(arrays: list[object]) -> bool:
    """Whether any stands for a value that JAX will compute later."""
    jax = sys.modules.get("jax")
    return jax is not None and any(isinstance(array, jax.core.Tracer) for array in arrays)


def when_computed(tracers: list[object], use: Callable[[list[object]], None]) -> None:
    """Has each run of the compiled function call `use`. JAX gives it the values on the host."""
    sys.modules["jax"].debug.callback(lambda *values: use([np.asarray(each) for each in values]), *tracers)


def finish_callbacks() -> None:
    """Waits for those calls. What has gone wrong in JAX's own work is for JAX to report."""
    if jax := sys.modules.get("jax"):
        with contextlib.suppress(RuntimeError):
            jax.effects_barrier()
