"""RGB-D semantic segmentation for MMSegmentation."""

from importlib import import_module
from typing import Any

from .plugin import REGISTERED, register_all_modules, register_with_mmseg

__version__ = "0.1.0"

_EXPORTS = {
    **REGISTERED,
    "Pyramid": "structures",
    "PyramidPair": "structures",
    "RGBDInferencer": "apis.inferencer",
    "Segmentation": "segmentation",
    "UserError": "errors",
    "load_config": "apis.config",
    "optimize_for_inference": "deploy.fast",
}
__all__ = ["register_all_modules", *_EXPORTS]


def __getattr__(name: str) -> Any:
    # Lazy, so that `--help` and `score` load no torch.
    if name not in _EXPORTS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_EXPORTS[name]}", __name__), name)


def __dir__() -> list[str]:
    return [*globals(), *_EXPORTS]


register_with_mmseg()
