"""Has mmseg's registries import our modules, if mmseg is imported after this package."""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

from ..families import require_one_family


class LateRegistration:
    """An import hook that adds modules to those that mmseg's registries import on first use.

    Args:
        modules: The dotted names of the modules that register our classes.
    """

    def __init__(self, modules: Sequence[str]) -> None:
        self.modules = modules

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if name == "mmengine":
            require_one_family()
        if name != "mmseg.registry":
            return None
        spec, hook = PathFinder.find_spec(name, path), self

        class Loader(SourceFileLoader):
            def exec_module(self, module: ModuleType) -> None:
                super().exec_module(module)
                sys.meta_path.remove(hook)  # It has done its job.
                for registry in (getattr(module, each) for each in module.__all__):
                    registry._locations = [*registry._locations, *hook.modules]

        if spec and spec.origin:
            spec.loader = Loader(name, spec.origin)
        return spec
