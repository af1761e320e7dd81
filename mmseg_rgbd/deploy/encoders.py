"""The frozen encoders that a model file names and leaves out."""

from pathlib import Path
from typing import Any

from torch import Tensor, nn

from ..errors import UserError
from ..files.digest import digest_of
from .model_file import ModelFile


def encoder_weights(
    model: nn.Module, about: ModelFile, source: object, fix: str
) -> dict[str, Tensor]:
    """Those that `model` holds, once they prove to be the ones that the file was trained on."""
    weights: dict[str, Tensor] = {}
    for name, digest in about.encoders.items():
        backbone: Any = dict(model.named_modules()).get(name)
        frozen = backbone.frozen_weights() if hasattr(backbone, "frozen_weights") else {}
        if digest_of(frozen.values()) != digest:
            kind = getattr(backbone, "name", name)
            raise UserError(
                f"The model has other weights for {kind} than {source} was trained on. {fix}"
            )
        weights |= {f"{name}.{key}": tensor for key, tensor in frozen.items()}
    return weights


def fetch_encoders(model: nn.Module, about: ModelFile, copy: str | Path | None) -> None:
    """From the model hub, or from a local `copy` or its folder."""
    source: bool | str = True
    if copy:
        place = Path(copy).expanduser()
        source = str(place / "model.safetensors" if place.is_dir() else place)
    for name in about.encoders:
        backbone: Any = model.get_submodule(name)
        backbone.load_pretrained(source, "Give a copy as --encoder.")
