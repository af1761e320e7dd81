"""Writes docs/api.md from the package's signatures and docstrings."""

import inspect
import re
from collections import defaultdict
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

import mmseg_rgbd
from mmseg_rgbd import interfaces
from mmseg_rgbd.plugin import registered_classes

REPOSITORY = Path(__file__).parent.parent
PAGE = REPOSITORY / "docs/api.md"
_INTRODUCTION = """\
# API reference

<!-- `make reference` writes this page from the signatures and docstrings. -->

The [top-level names](#top-level-names) and all registered classes are imported from `mmseg_rgbd`.
A config names a registered class as its `type`, and the other keys are the arguments listed here.
Each [command](#commands) is a function in a module of `mmseg_rgbd.apis`. The
[protocols](#protocols) are in `mmseg_rgbd.interfaces`, and a class follows one by having its
members."""
# Modules of `apis` whose command function has another name than the module.
_COMMAND_FUNCTIONS = {"importing": "import_checkpoint"}


def reference_page() -> str:
    """Return the text of docs/api.md."""
    registered = registered_classes()
    exported = sorted(set(mmseg_rgbd.__all__) - set(registered))
    sections = {
        "Top-level names": [_entry(name, getattr(mmseg_rgbd, name)) for name in exported],
        "Commands": [_entry(name, function) for name, function in _commands().items()],
        "Protocols": [
            _protocol_entry(name, kind)
            for name, kind in vars(interfaces).items()
            if getattr(kind, "_is_protocol", False) and kind.__module__ == interfaces.__name__
        ],
    }
    by_package = defaultdict(list)
    for name, kind in sorted(registered.items()):
        by_package[kind.__module__.rpartition(".")[0]].append(_entry(name, kind))
    sections |= {f"Registered in `{name}`": by_package[name] for name in sorted(by_package)}

    parts = [_INTRODUCTION]
    for title, entries in sections.items():
        parts += [f"## {title}", *entries]
    return "\n\n".join(parts) + "\n"


def documented_arguments(docstring: str | None) -> dict[str, str]:
    """Return each argument's description in an `Args:` block, by name without any asterisks.

    Args:
        docstring: A Google-style docstring, or None.
    """
    block = re.search(r"^Args:\n((?: .*\n?)+)", inspect.cleandoc(docstring or ""), re.MULTILINE)
    items = re.findall(r"^ {4}\**(\w+):(.*(?:\n {5}.*)*)", block[1] if block else "", re.MULTILINE)
    return {name: " ".join(text.split()) for name, text in items}


def own_parameters(item: Any) -> Mapping[str, inspect.Parameter] | None:
    """Return the parameters of a function or constructor, or None if it is a library's.

    Args:
        item: A function or a class.
    """
    if inspect.isclass(item) and not issubclass(item, tuple):
        owner = next(kind for kind in item.__mro__ if "__init__" in vars(kind))
        if not owner.__module__.startswith("mmseg_rgbd."):
            return None
        return dict(list(inspect.signature(vars(owner)["__init__"]).parameters.items())[1:])
    return inspect.signature(item).parameters


def _commands() -> dict[str, Any]:
    """Return each command's function, by its dotted name within `mmseg_rgbd.apis`."""
    functions = {}
    for path in sorted((REPOSITORY / "mmseg_rgbd/apis").glob("[a-z]*.py")):
        name = _COMMAND_FUNCTIONS.get(path.stem, path.stem)
        module = import_module(f"mmseg_rgbd.apis.{path.stem}")
        functions[f"{path.stem}.{name}"] = getattr(module, name)
    return functions


def _entry(name: str, item: Any) -> str:
    """Return the heading, the summary and the table of arguments of a function or a class."""
    if item is interfaces.Pyramid:  # A type alias has no docstring at run time.
        return f"### {name}\n\nA tuple of (B, C, H, W) feature maps, from fine to coarse."
    parameters = own_parameters(item) or {}
    rows = [
        _row(parameters.get(argument), argument, meaning)
        for argument, meaning in documented_arguments(item.__doc__).items()
    ]
    parts = [f"### {name}", _summary(item)]
    if rows:
        parts.append("\n".join(["| Argument | Default | Meaning |", "|---|---|---|", *rows]))
    return "\n\n".join(parts)


def _protocol_entry(name: str, kind: type) -> str:
    """Return the heading, the summary and the list of members of a protocol."""
    members = [f"- `{attribute}`" for attribute in inspect.get_annotations(kind)]
    for method, function in vars(kind).items():
        if inspect.isfunction(function) and not method.startswith("_"):
            arguments = ", ".join(list(inspect.signature(function).parameters)[1:])
            members.append(f"- `{method}({arguments})`: {_summary(function)}")
    return "\n\n".join([f"### {name}", _summary(kind), "\n".join(members)])


def _summary(item: Any) -> str:
    """Return the first paragraph of a docstring, on one line."""
    return " ".join(inspect.cleandoc(item.__doc__ or "").partition("\n\n")[0].split())


def _row(parameter: inspect.Parameter | None, name: str, meaning: str) -> str:
    """Return an argument's table row. It shows no default if a library's constructor takes it."""
    if parameter is None:
        default = ""
    elif parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
        name, default = str(parameter).partition(":")[0], ""  # With its asterisks.
    elif parameter.default is parameter.empty:
        default = "required"
    else:
        default = f"`{_as_code(parameter.default)}`"
    cells = [cell.replace("|", r"\|") for cell in (f"`{name}`", default, meaning)]
    return f"| {' | '.join(cells)} |"


def _as_code(value: Any) -> str:
    """Return a default as text that is the same in every process and on every platform."""
    if isinstance(value, Path):
        return repr(value.as_posix())
    if isinstance(value, Mapping):
        return repr(dict(value))
    return getattr(value, "__name__", None) or repr(value)


if __name__ == "__main__":
    PAGE.write_text(reference_page(), encoding="utf-8")
