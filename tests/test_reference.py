"""Checks that every public argument is documented, and that docs/api.md is up to date."""

import ast
from runpy import run_path

from helpers import REPOSITORY

from mmseg_rgbd.plugin import registered_classes

SCRIPT = run_path(REPOSITORY / "scripts/write_reference.py")


def arguments_of(node):
    """Return the argument names of a function, or of a class's own `__init__` without `self`."""
    if isinstance(node, ast.ClassDef):
        methods = {child.name: child for child in node.body if isinstance(child, ast.FunctionDef)}
        return arguments_of(methods["__init__"])[1:] if "__init__" in methods else []
    given = node.args
    arguments = [*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg]
    return [argument.arg for argument in arguments if argument]


def mismatches(name, arguments, docstring):
    documented = set(SCRIPT["documented_arguments"](docstring))
    return [
        *(f"{name} does not describe {missing}" for missing in sorted(set(arguments) - documented)),
        *(f"{name} has no argument {extra}" for extra in sorted(documented - set(arguments))),
    ]


def test_the_page_is_what_the_script_writes():
    page = SCRIPT["reference_page"]()
    assert " at 0x" not in page, "A default is shown by its memory address."
    assert SCRIPT["PAGE"].read_text(encoding="utf-8") == page, "Run `make reference`."


def test_public_functions_and_classes_describe_exactly_their_arguments():
    problems = []
    for path in sorted((REPOSITORY / "mmseg_rgbd").rglob("*.py")):
        if ".mim" in path.parts:
            continue
        for node in ast.parse(path.read_text(encoding="utf-8")).body:
            is_public = isinstance(node, ast.FunctionDef | ast.ClassDef) and node.name[0] != "_"
            if is_public and (arguments := arguments_of(node)):
                name = f"{path.relative_to(REPOSITORY)}: {node.name}"
                problems += mismatches(name, arguments, ast.get_docstring(node))
    assert not problems, "\n".join(problems)


def test_registered_classes_describe_exactly_their_arguments():
    problems = []
    for name, kind in registered_classes().items():
        if (parameters := SCRIPT["own_parameters"](kind)) is not None:
            problems += mismatches(name, parameters, kind.__doc__)
    assert not problems, "\n".join(problems)
