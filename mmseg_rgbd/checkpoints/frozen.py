"""The frozen encoders that a model file names and leaves out."""

from pathlib import Path

from torch import Tensor, nn

from ..errors import UserError
from ..files.digest import digest_of
from ..interfaces import FrozenBackbone
from .model_file import ModelFile

# The hub's commits of the shipped models' encoders, for files that do not name one themselves.
_REVISIONS = {
    "vit_small_patch14_dinov2.lvd142m": "4610ca143709d58a633b6397a74412c2c3842454",
    "vit_base_patch14_dinov2.lvd142m": "4685c99dabffe5affac90bd99dbffd25801ae58d",
}


def frozen_weights(
    model: nn.Module, about: ModelFile, source: object, copy: str | Path | None
) -> dict[str, Tensor]:
    """Fetch the weights that a model file leaves out, and prove that it was trained on them.

    Args:
        model: The model. Its encoders are loaded in place.
        about: The model file's settings.
        source: The file, for messages.
        copy: A local copy of the weights, or its folder. Otherwise they come from the backbone's
            own `pretrained` file, or else from the model hub.
    """
    weights: dict[str, Tensor] = {}
    for path, digest in about.encoders.items():
        backbone = dict(model.named_modules()).get(path)
        if not isinstance(backbone, FrozenBackbone):
            raise UserError(f"{source} needs a frozen {path}, which this config's model lacks.")
        place = copy or backbone.pretrained or True
        if place is not True and Path(place).expanduser().is_dir():
            place = Path(place, "model.safetensors")
        revision = about.provenance.get("revisions", {}).get(path, _REVISIONS.get(backbone.name))
        backbone.load_pretrained(place is True or str(place), "Give a copy as --encoder.", revision)
        if digest_of(backbone.frozen_weights().values()) != digest:
            raise UserError(
                f"The model has other weights for {backbone.name} than {source} was trained on. "
                "Keep the encoder's settings, and give any copy of the original as --encoder."
            )
        weights |= {f"{path}.{key}": value for key, value in backbone.frozen_weights().items()}
    return weights
