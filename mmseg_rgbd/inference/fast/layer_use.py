"""Reads a user's block to learn which of its layers can be folded without changing its output."""

import ast
import inspect
from collections import Counter
from collections.abc import Sequence
from textwrap import dedent

from torch import nn

_NOT_IN_FORWARD = ("__init__", "init_weights", "explained_maps", "logged_scalars")


def layers_only_called(
    block: nn.Module, classes: Sequence[type]
) -> tuple[set[str], list[tuple[str, str]]]:
    """Return the children that a block only ever calls, and the pairs that it only chains.

    A pair (a, b) means that `self.b(self.a(...))` is the one use of both. Anything that cannot be
    proved from the source is left out, and so stays unfolded.

    Args:
        block: The module.
        classes: Its class and those of its parents whose methods are to be read.
    """
    convs = [m for _, m in block.named_modules(remove_duplicate=False) if isinstance(m, nn.Conv2d)]
    if len(set(convs)) < len(convs):  # It could be called under its other name.
        return set(), []
    try:
        methods = [
            item
            for kind in classes
            for name, item in vars(kind).items()
            if name not in _NOT_IN_FORWARD
        ]
        functions = [f for item in methods if inspect.isfunction(f := getattr(item, "fget", item))]
        nodes = [n for f in functions for n in ast.walk(ast.parse(dedent(inspect.getsource(f))))]
    except (OSError, SyntaxError):  # There is no source, as at Python's prompt.
        return set(), []
    uses = Counter(map(_own_attribute, nodes))
    calls = [(_own_attribute(node.func), node) for node in nodes if isinstance(node, ast.Call)]
    counts = Counter(name for name, _ in calls)
    if sum(uses.values()) - uses[""] < sum(
        isinstance(n, ast.Name) and n.id == "self" for n in nodes
    ):
        return set(), []  # It hands itself to other code.
    called = {name for name, _ in block.named_children() if counts[name] == uses[name]}
    once = {name for name in called if uses[name] == 1}
    chained = [
        (_own_attribute(call.args[0].func), name)
        for name, call in calls
        if call.args and isinstance(call.args[0], ast.Call)
    ]
    return called, [pair for pair in chained if once.issuperset(pair)]


def _own_attribute(node: ast.AST) -> str:
    """Return NAME for the expression `self.NAME`, and otherwise nothing."""
    return (
        node.attr if isinstance(node, ast.Attribute) and ast.unparse(node.value) == "self" else ""
    )
