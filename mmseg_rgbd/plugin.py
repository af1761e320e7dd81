"""Registers our classes with mmseg and exports them, without importing torch before it is used."""

import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from .families import require_one_family
from .internals.late_registration import LateRegistration

_ROOT = Path(__file__).parent
# Any module in these folders may register a class. The converters do not, and are slow to import.
_MODULES = [
    ".".join(path.relative_to(_ROOT.parent).with_suffix("").parts)
    for folder in ("models", "datasets", "evaluation", "engine")
    for path in sorted((_ROOT / folder).rglob("[a-z]*.py"))
    if path.parent.name != "prepare"
]


def register_all_modules(init_default_scope: bool = True) -> None:
    """Register mmseg's classes and ours.

    Args:
        init_default_scope: Whether to make mmseg the current scope of MMEngine's registries.
    """
    _import_modules()
    import_module("mmseg.utils").register_all_modules(init_default_scope)


def register_with_mmseg() -> None:
    """Register now if MMEngine is loaded, and otherwise as soon as a registry is first used.

    A config's `custom_imports` runs the package's `__init__` only if nothing imported the package
    before, so an early import without torch has to leave something behind that registers later.
    """
    if "mmengine" in sys.modules:
        register_all_modules(init_default_scope=False)
    else:
        sys.meta_path.insert(0, LateRegistration(_MODULES))


def registered_classes(package: str = "mmseg_rgbd") -> dict[str, type]:
    """Return, by name, the classes that a package of ours has put in mmseg's registries.

    Args:
        package: The package's dotted name. Its sub-packages count too.
    """
    _import_modules()
    registries = import_module("mmseg.registry")
    tables = (getattr(registries, name).module_dict for name in registries.__all__)
    classes = (item for table in tables for item in table.items())
    return {name: kind for name, kind in classes if kind.__module__.startswith(f"{package}.")}


def lazy_exports(package: str, **others: str) -> tuple[Callable[[str], Any], Callable[[], Any]]:
    """Return the `__getattr__` and `__dir__` with which a package exports its registered classes.

    They import nothing until a class is asked for, so that `--help` and `score` load no torch.

    Args:
        package: The package's dotted name.
        **others: Further names to export, each with the module that defines it.
    """

    def names() -> list[str]:
        return [*others, *registered_classes(package)]

    def export(name: str) -> Any:
        if name in others:
            return getattr(import_module(f"{package}.{others[name]}"), name)
        if name == "__all__":
            return names()
        if name[0].isupper() and name in (classes := registered_classes(package)):
            return classes[name]
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return export, names


@cache
def _import_modules() -> None:
    require_one_family()
    for module in _MODULES:
        import_module(module)
