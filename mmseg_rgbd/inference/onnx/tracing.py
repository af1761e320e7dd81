"""Turning a module of (H, W, ...) inputs into an ONNX graph."""

import logging
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import onnx_ir as ir
import torch
from torch import Tensor, nn

from ...layers.free_size import SIZE_WATCHER
from .operators import ExportableOperators

OPSET = 18


class _WithSizes(nn.Module):
    """Each `free_size` becomes an output, and is then read from the shape of a blank input."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module

    def forward(self, inputs: list[Tensor], blanks: list[Tensor]) -> list[Tensor]:
        sizes: list[Tensor] = []

        def watch(size: Sequence[int]) -> Sequence[int]:
            sizes.append(torch.stack([torch.scalar_tensor(n, dtype=torch.long) for n in size]))
            return blanks[len(sizes) - 1].shape if blanks else size

        token = SIZE_WATCHER.set(watch)
        try:
            with ExportableOperators():
                return [*self.module(*inputs), *sizes]
        finally:
            SIZE_WATCHER.reset(token)


@torch.no_grad()
def trace(
    module: nn.Module, example: Mapping[str, Tensor], outputs: list[str], *, free: bool
) -> Any:
    """Return an onnx_ir model. If `free`, the inputs and the first output have any one size."""
    wrapped, inputs = _WithSizes(module).eval(), list(example.values())
    blanks = (
        [torch.zeros(size.tolist()) for size in wrapped(inputs, [])[len(outputs) :]] if free else []
    )
    sides = dict.fromkeys((0, 1), torch.export.Dim.AUTO)
    with _quietly():
        program = torch.onnx.export(
            wrapped,
            (inputs, blanks),
            dynamic_shapes=([sides] * len(inputs), [sides] * len(blanks)) if free else None,
            input_names=list(example),
            output_names=outputs,
            opset_version=OPSET,
            dynamo=True,
            verbose=False,
        )
    assert program is not None
    graph = program.model.graph
    for blank, size in zip(
        graph.inputs[len(inputs) :], graph.outputs[len(outputs) :], strict=False
    ):
        graph.append(node := ir.node("ConstantOfShape", [size]))
        ir.convenience.replace_all_uses_with(blank, node.outputs[0])
        graph.inputs.remove(blank)
    for size in graph.outputs[len(outputs) :]:
        graph.outputs.remove(size)
    graph.sort()
    for node in graph:
        node.metadata_props.clear()  # Stack traces, with the paths of this computer.
    for value in [*graph.inputs, graph.outputs[0]] if free else []:
        value.shape = ir.Shape(["height", "width", *list(value.shape or [])[2:]])
    return program.model


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter warns of its own internals, which no user can mend."""
    before = logging.root.manager.disable
    logging.disable(max(logging.WARNING, before))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        logging.disable(before)
