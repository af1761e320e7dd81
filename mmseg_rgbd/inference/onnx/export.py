"""Writes a trained model as one ONNX file, after checking it against PyTorch."""

import json
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ...datasets.room_generator import render_room
from ...datasets.transforms.loading import load_frame
from ...errors import UserError, first_line
from ...files.atomic import write_bytes
from ...files.camera import intrinsics_for
from ...files.depth import DepthFormat
from ...files.settings import plain_data
from ..trained import TrainedModel
from .graph import RawFrameModel

ONNX_FORMAT = 1
# The first is traced. The others are odd, wide and tall, to catch any shape that tracing fixed.
_SIZES = [(480, 640), (355, 633), (451, 301)]
_MAX_LOGIT_ERROR = 1e-4  # The largest mean error of the logits, as a fraction of their range.
_LEAST_EQUAL = 0.99  # The smallest fraction of labels that must equal PyTorch's.
_TRY_A_SIZE = " If the model needs frames of one size, give --size HEIGHT WIDTH."


def export_onnx(
    trained: TrainedModel,
    out: Path,
    *,
    size: Sequence[int] | None = None,
    intrinsics: Sequence[float] | None = None,
    mark: str = "",
) -> dict[tuple[int, int], float]:
    """Write an ONNX file, and return the fraction of labels equal to PyTorch's at each test size.

    Args:
        trained: The model. It is optimised in place.
        out: The file.
        size: The height and width of the only frames that the graph takes. The default is any size.
        intrinsics: The camera's fx, fy, cx and cy at that size.
        mark: Identifies this export in the metadata, so that repeating it may replace the file.
    """
    if not all(map(find_spec, ("onnx", "onnxscript", "onnxruntime"))):
        raise UserError('To write ONNX, run: pip install "mmseg_rgbd[onnx]"')
    if size is None and (intrinsics or trained.model.test_cfg.get("mode") == "slide"):
        raise UserError("Intrinsics and sliding windows need one size. Give --size HEIGHT WIDTH.")
    import onnx_ir
    import onnxruntime

    from .tracing import trace

    sizes = [(size[0], size[1])] if size else _SIZES
    camera = intrinsics_for(intrinsics, sizes[0], "--size") if intrinsics else None
    ids = torch.from_numpy(trained.coding.to_ids(np.arange(len(trained.classes))))
    trained.optimise()
    steps = trained.unlabelled.transforms
    module = RawFrameModel(trained.model, steps, trained.depth_format, ids, camera)
    example = {k: torch.from_numpy(v) for k, v in _example(trained, module, sizes[0])[0].items()}
    fix, options = "" if size else _TRY_A_SIZE, onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = 4, torch.get_num_threads()
    try:
        model = trace(module, example, ["labels", "logits"], free=size is None)
        about = {"format": ONNX_FORMAT, "ids": ids.tolist(), "classes": trained.classes}
        about |= {"palette": plain_data(trained.palette), "name": trained.name, "made_by": mark}
        model.metadata_props["mmseg_rgbd"] = json.dumps(about)
        content = onnx_ir.to_proto(model).SerializeToString()
        session = onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
        agreement = {shape: _agreement(trained, module, session, shape) for shape in sizes}
    except Exception as error:  # The exporter and the runtime raise many exception types.
        cause = first_line(error.__cause__ or error).rstrip(".")
        raise UserError(f"Cannot export {trained.name} to ONNX: {cause}.{fix}") from error
    model.graph.outputs.pop()  # The logits were for the check.
    write_bytes(out, onnx_ir.to_proto(model).SerializeToString())
    return agreement


def _example(
    trained: TrainedModel, module: RawFrameModel, size: tuple[int, int]
) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    """Return a generated room with invalid depth, as the graph's inputs and as a loaded frame."""
    rgb, millimetres, _ = render_room(sum(size), size)
    metres, form = millimetres / np.float32(1000), trained.depth_format
    depth = metres * np.float32(min(form.max_depth / 4, 1))
    if form.channels:
        depth = np.dstack([metres / 4 / (1 + channel) for channel in range(form.channels)])
    else:
        depth[: size[0] // 8, : size[1] // 4] = np.nan
        depth[size[0] // 2, ::7] = 2 * form.max_depth
    in_metres = DepthFormat(None, form.max_depth, form.channels)
    frame = load_frame(rgb, depth, in_metres, module.intrinsics)
    if module.channels and not form.channels:  # The graph takes HHA already encoded.
        depth = module.encoder(dict(frame))["depth"]
    return {"rgb": rgb, "depth": depth}, frame


@torch.no_grad()
def _agreement(
    trained: TrainedModel, module: RawFrameModel, session: Any, size: tuple[int, int]
) -> float:
    """Return the fraction of labels equal to PyTorch's, or raise a UserError if they disagree.

    The logits are compared too, because a model may give a whole generated room one label.
    """
    inputs, frame = _example(trained, module, size)
    labels, logits = session.run(None, inputs)
    expected = module.logits(*map(torch.from_numpy, inputs.values())).numpy()
    error = np.abs(logits - expected).mean() / np.ptp(expected)
    (sample,) = trained.predict([trained.unlabelled(frame)])
    equal = (labels == trained.coding.to_ids(sample.pred_sem_seg.data[0].numpy())).mean()
    if not (error <= _MAX_LOGIT_ERROR and equal >= _LEAST_EQUAL):  # So that NaN fails too.
        raise UserError(
            f"at {size[1]}x{size[0]}, {equal:.2%} of its labels equal PyTorch's, and its logits "
            f"are off by {error:.1e} of their range"
        )
    return float(equal)
