"""Writing a trained model as a model file."""

from pathlib import Path

from .. import __version__
from ..deploy.model_file import SUFFIX, ModelFile, write_model_file
from ..errors import UserError
from ..files.checkpoints import plain_data
from ..files.digest import digest_of
from ..plugin import REGISTERED
from .trained import TrainedModel

_DATASET_OPTIONS = ("type", "split", "depth_scale", "max_depth", "reduce_zero_label", "pipeline")
_PROVENANCE = ("seed", "frames", "iteration", "iterations")


def export(trained: TrainedModel, out: Path) -> None:
    """Write a model file. Frozen weights that equal the model hub's are left out."""
    if out.suffix != SUFFIX:
        raise UserError(f"Cannot write {out.name}. Give a name that ends in {SUFFIX}.")
    if getattr(trained.model, "is_folded", False):
        raise UserError(f"{trained.name} is optimised for inference. Load it again to export it.")
    cfg = trained.cfg
    dataset = {k: v for k, v in cfg.test_dataloader.dataset.items() if k in _DATASET_OPTIONS}
    if dataset["type"] not in REGISTERED and not trained.dataset.label_map:
        dataset["type"] = "RGBDDataset"  # A user's own class, which the reader may lack.
    encoders = {
        path: digest_of(module.frozen_weights().values())
        for path, module in trained.model.named_modules()
        if hasattr(module, "frozen_weights") and module.is_frozen_at_the_hubs()
    }
    left_out = {
        f"{path}.{name}"
        for path in encoders
        for name in trained.model.get_submodule(path).frozen_weights()
    }
    weights = {
        name: tensor
        for name, tensor in trained.model.state_dict().items()
        if name not in left_out and not name.startswith("auxiliary_head.")
    }
    about = ModelFile(
        model={"data_preprocessor": cfg.get("data_preprocessor"), **cfg.model},
        dataset=dataset,
        classes=trained.classes,
        palette=plain_data(trained.palette),
        absent_classes=trained.metric().absent_classes,
        encoders=encoders,
        provenance={
            "name": trained.name,
            **{key: trained.run[key] for key in _PROVENANCE if key in trained.run},
            "version": __version__,
        },
    )
    write_model_file(out, about, weights)
