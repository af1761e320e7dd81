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
    if len(set(convs)) < len(convs):  # A shared convolution could be called by its other name.
        return set(), []
    members = [member for kind in classes for member in vars(kind).items()]
    methods = [item for name, item in members if name not in _NOT_IN_FORWARD]
    try:
        functions = [f for item in methods if inspect.isfunction(f := getattr(item, "fget", item))]
        nodes = [n for f in functions for n in ast.walk(ast.parse(dedent(inspect.getsource(f))))]
    except (OSError, SyntaxError):  # There is no source, as at Python's prompt.
        return set(), []
    uses = Counter(map(_own_attribute, nodes))
    calls = [(_own_attribute(node.func), node) for node in nodes if isinstance(node, ast.Call)]
    counts = Counter(name for name, _ in calls)
    mentions_of_self = sum(isinstance(node, ast.Name) and node.id == "self" for node in nodes)
    if uses.total() - uses[""] < mentions_of_self:
        return set(), []  # The block passes `self` to other code, which could do anything with it.
    called = {name for name, _ in block.named_children() if counts[name] == uses[name]}
    once = {name for name in called if uses[name] == 1}
    firsts = [(name, call.args[0]) for name, call in calls if call.args]
    chained = [(_own_attribute(a.func), name) for name, a in firsts if isinstance(a, ast.Call)]
    return called, [pair for pair in chained if once.issuperset(pair)]


def _own_attribute(node: ast.AST) -> str:
    """Return NAME for the expression `self.NAME`, and an empty string for any other."""
    if isinstance(node, ast.Attribute) and ast.unparse(node.value) == "self":
        return node.attr
    return ""
