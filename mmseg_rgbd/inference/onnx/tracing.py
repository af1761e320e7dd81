"""Turns a module with (H, W, ...) inputs into an ONNX graph."""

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
    """Wraps a module so that torch.export treats each `free_size` as a new, independent size.

    Each size becomes an extra output, and the module continues with the shape of a blank input
    instead. After export, `trace` connects each such output to its blank inside the graph.
    """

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
    """Export a module to ONNX, and return it as an `onnx_ir` model.

    Args:
        module: The module.
        example: Example (H, W, ...) inputs, by their names in the graph.
        outputs: The names of the module's outputs in the graph.
        free: Whether the inputs and the first output may have any common height and width.
            Otherwise the graph takes only the size of the example.
    """
    wrapped, inputs = _WithSizes(module).eval(), list(example.values())
    sizes = wrapped(inputs, [])[len(outputs) :] if free else []
    blanks = [torch.zeros(size.tolist()) for size in sizes]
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
    size_outputs = graph.outputs[len(outputs) :]
    for blank, size in zip(graph.inputs[len(inputs) :], size_outputs, strict=False):
        graph.append(node := ir.node("ConstantOfShape", [size]))
        ir.convenience.replace_all_uses_with(blank, node.outputs[0])
        graph.inputs.remove(blank)
    for size in size_outputs:
        graph.outputs.remove(size)
    graph.sort()
    for node in graph:
        node.metadata_props.clear()  # They hold stack traces, with this computer's paths.
    for value in [*graph.inputs, graph.outputs[0]] if free else []:
        value.shape = ir.Shape(["height", "width", *list(value.shape or [])[2:]])
    return program.model


@contextmanager
def _quietly() -> Iterator[None]:
    """Silence the exporter's warnings, which concern its own internals and not the user's model."""
    before = logging.root.manager.disable
    logging.disable(max(logging.WARNING, before))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        logging.disable(before)
