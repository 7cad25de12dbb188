"""After a step that a small corpus cannot support, skip just the cells that need its results."""

import ast
import builtins
from collections.abc import Mapping
from typing import Any


def missing_names(cell: ast.AST, namespace: Mapping[str, Any]) -> list[str]:
    """The names that a cell reads but that neither it nor an earlier cell defines."""
    read: set[str] = set()
    defined = set(dir(builtins)) | set(namespace)
    for node in ast.walk(cell):
        if isinstance(node, ast.Name):
            (read if isinstance(node.ctx, ast.Load) else defined).add(node.id)
        elif isinstance(node, ast.arg):
            defined.add(node.arg)
        elif isinstance(node, ast.alias):
            defined.add((node.asname or node.name).split(".")[0])
        elif isinstance(node, ast.FunctionDef | ast.ClassDef | ast.ExceptHandler) and node.name:
            defined.add(node.name)
    return sorted(read - defined)


class SkipDependents(ast.NodeTransformer):
    """An IPython transformer that turns a cell with missing inputs into a line that says so."""

    def __init__(self, namespace: Mapping[str, Any]) -> None:
        self.namespace = namespace

    def visit_Module(self, cell: ast.Module) -> ast.Module:
        missing = missing_names(cell, self.namespace)
        note = f"Skipped: this cell needs {', '.join(missing)}, which a step above could not make."
        return ast.parse(f"print({note!r})") if missing else cell
