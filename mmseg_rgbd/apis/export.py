"""The `export` command."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from .. import __version__
from ..checkpoints.conditions import describe_model
from ..checkpoints.model_file import ModelFile, write_model_file
from ..checkpoints.resolver import SUFFIX, resolve_model
from ..datasets.named_settings import spelled_out
from ..errors import UserError
from ..files.atomic import require_not_an_input
from ..files.digest import digest_of
from ..files.results import claim_file
from ..files.settings import plain_data
from ..inference.fast.segmentor import FastSegmentor
from ..inference.onnx.export import export_onnx
from ..inference.trained import TrainedModel, load_model
from ..interfaces import FrozenBackbone
from ..plugin import registered_classes

_DATASET_OPTIONS = ("type", "split", "depth_scale", "max_depth", "reduce_zero_label", "pipeline")
_PROVENANCE = ("seed", "frames", "iteration", "iterations")


def export(
    models: Sequence[Any],
    out: Path,
    *,
    size: Sequence[int] | None = None,
    intrinsics: Sequence[float] | None = None,
    encoder: str | Path | None = None,
    options: Mapping[str, Any] | None = None,
    overwrite: bool = False,
) -> None:
    """Write a trained model as a model file, or as ONNX.

    Args:
        models: One model: its shipped name, model file or work folder, or a config and then its
            checkpoint.
        out: The file. Its suffix, `.safetensors` or `.onnx`, chooses the format.
        size: For ONNX, the height and width of the only frames that it takes.
        intrinsics: For ONNX, the camera's fx, fy, cx and cy at that size.
        encoder: A local copy of a model file's frozen weights, or its folder.
        options: Settings to change in the config, by dotted key.
        overwrite: Whether a file that other work made may be replaced.
    """
    if out.suffix not in (SUFFIX, ".onnx"):
        raise UserError(f"Cannot write {out.name}. End the name in .safetensors or .onnx.")
    if out.suffix == SUFFIX and (size or intrinsics):
        raise UserError("--size and --intrinsics are for ONNX. End the name in .onnx.")
    source = resolve_model(*models)
    require_not_an_input([out], [source.path])
    trained = load_model(source, options, encoder=encoder, device="cpu")
    work = describe_model(source, trained.cfg), size, intrinsics
    mark = claim_file(out, work, overwrite=overwrite)
    if out.suffix == SUFFIX:
        export_model_file(trained, out, mark)
    else:
        agreement = export_onnx(trained, out, size=size, intrinsics=intrinsics, mark=mark)
        for (height, width), same in agreement.items():
            print(f"At {width}x{height}, ONNX Runtime and PyTorch agree on {same:.2%} of labels.")
    print(f"Wrote {out}, {out.stat().st_size / 1e6:.1f} MB")


def export_model_file(trained: TrainedModel, out: Path, mark: str = "") -> None:
    """Write a model file. Frozen weights that equal the model hub's are left out.

    Args:
        trained: The model, which must not be optimised for inference.
        out: The file.
        mark: Identifies this export in the metadata, so that repeating it may replace the file.
    """
    cfg, model = trained.cfg, trained.model
    if isinstance(model, FastSegmentor) and model.is_folded:
        raise UserError(f"{trained.name} is optimised for inference. Load it again to export it.")
    options = spelled_out(cfg.test_dataloader.dataset)
    dataset = {key: value for key, value in options.items() if key in _DATASET_OPTIONS}
    if dataset["type"] not in registered_classes() and not trained.dataset.label_map:
        dataset["type"] = "RGBDDataset"  # A user's own class, which the reader may lack.
    weights = {k: v for k, v in model.state_dict().items() if not k.startswith("auxiliary_head.")}
    encoders, revisions = {}, {}
    for path, module in model.named_modules():
        if isinstance(module, FrozenBackbone) and (revision := module.matching_hub_revision()):
            frozen = [weights.pop(f"{path}.{name}") for name in module.frozen_weights()]
            encoders[path], revisions[path] = digest_of(frozen), revision
    run = {key: trained.run[key] for key in _PROVENANCE if key in trained.run}
    run["version"] = __version__
    about = ModelFile(
        model={"data_preprocessor": cfg.get("data_preprocessor"), **cfg.model},
        dataset=dataset,
        classes=trained.classes,
        palette=plain_data(trained.palette),
        absent_classes=trained.metric().absent_classes,
        encoders=encoders,
        provenance={"name": trained.name, **run, "revisions": revisions, "made_by": mark},
    )
    write_model_file(out, about, weights)
