"""The part of a notebook's code that one function depends on, so that marking reruns no experiment."""

import ast
import symtable
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from IPython.core.inputtransformer2 import TransformerManager

Program = tuple[str, ...]  # Statements, and last an expression
RUN_THEIR_CODE = {"time", "capture", "prun"}  # The magics under which a definition still counts
MAGIC_CALLS = {"get_ipython().run_cell_magic", "get_ipython().run_line_magic"}
CHANGE_IN_PLACE = {
    *("add", "append", "clear", "discard", "extend", "insert"),
    *("pop", "remove", "reverse", "setdefault", "sort", "update"),
}


@dataclass(frozen=True)
class Statement:
    """A statement at the top level of a cell, and the global names that it touches."""

    code: str
    cell: int
    binds: set[str]  # whatever these were before no longer matters
    changes: set[str]  # these may be set, or filled in place
    reads: set[str]  # as it runs
    reads_later: set[str]  # once a function that it defines is called
    checks: set[str]  # the functions that it passes to `check`


def read_statements(cells: Iterable[str]) -> list[Statement]:
    """Return the statements of these code cells, as IPython reads them."""
    statements = []
    changed_by: dict[str, set[str]] = {}  # A function's name → the globals that a call of it changes
    for number, cell in enumerate(cells):
        # Jupyter would run none of a cell that does not compile either.
        with suppress(SyntaxError, ValueError, RecursionError), warnings.catch_warnings(action="ignore"):
            for node in list(_parse(cell)):
                with suppress(SyntaxError):  # `await`, which IPython alone allows here
                    statements.append(_statement(node, number, changed_by))
    return statements


def program_for(expression: str, statements: Sequence[Statement]) -> Program:
    """Return the statements that `expression` depends on, if it comes after them all, and then itself."""
    end = len(statements)
    wanted = [(name, end) for name in _globals_read(symtable.symtable(expression, "", "eval"))]
    seen = set(wanted)
    needed = set()
    while wanted:
        name, place = wanted.pop()
        for number in reversed(range(place)):
            statement = statements[number]
            if not {name, "*"} & (statement.binds | statement.changes):
                continue
            needed.add(number)
            further = {(each, number) for each in statement.reads}
            further |= {(each, end) for each in statement.reads_later}
            wanted += further - seen
            seen |= further
            if name in statement.binds:
                break
    return *(statements[number].code for number in sorted(needed)), expression


def versions_of(name: str, statements: Sequence[Statement]) -> list[Program]:
    """Return the programs for a function as it stood at each check, at the end, and after each definition."""
    defining = [each for each in statements if name in each.binds | each.changes]
    ends = [number + 1 for number, each in enumerate(statements) if name in each.checks]
    ends.append(len(statements))
    ends += [sum(each.cell <= definition.cell for each in statements) for definition in defining]
    programs = [program_for(name, statements[:end]) for end in ends]
    codes = {each.code for each in defining}
    return [program for program in dict.fromkeys(programs) if codes & set(program)]


def _parse(cell: str) -> Iterator[ast.stmt]:
    for node in ast.parse(TransformerManager().transform_cell(cell)).body:
        match node:
            case ast.Expr(ast.Call(function, [ast.Constant(magic), *_, ast.Constant(str(code))])) if (
                ast.unparse(function) in MAGIC_CALLS and magic in RUN_THEIR_CODE
            ):
                yield from _parse(code)
            case _:
                yield node


def _statement(node: ast.stmt, cell: int, changed_by: dict[str, set[str]]) -> Statement:
    code = ast.unparse(node)
    scope = symtable.symtable(code, "", "exec")
    assigned = {name.get_name() for name in scope.get_symbols() if name.is_assigned() or name.is_imported()}
    reads = {name.get_name() for name in scope.get_symbols() if name.is_referenced()}
    reads_later = set[str]().union(*map(_globals_read, scope.get_children()))
    changed = _changed_in_place(node, changed_by)
    if isinstance(node, ast.FunctionDef):
        declared = {name for each in ast.walk(node) if isinstance(each, ast.Global) for name in each.names}
        changed_by[node.name] = (changed & reads_later) | declared
        changed = set()
    else:
        reads |= reads_later  # A comprehension or a class's body runs at once.
    if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.ImportFrom | ast.Assign):
        binds = assigned
    else:
        binds = set()
    return Statement(code, cell, binds, (assigned | changed) - binds, reads, reads_later, _checked(node))


def _changed_in_place(statement: ast.stmt, changed_by: Mapping[str, set[str]]) -> set[str]:
    """Return the names whose contents a statement may change. "*" stands for any name."""
    names = set()
    for node in ast.walk(statement):
        match node:
            case ast.Subscript(ctx=ast.Store() | ast.Del()) | ast.Attribute(ctx=ast.Store() | ast.Del()):
                names |= _root(node)
            case ast.Call(ast.Attribute(owner, method)) if method in CHANGE_IN_PLACE:
                names |= _root(owner)
            case ast.Call(ast.Name(function)):
                names |= changed_by.get(function, set())
            case ast.alias("*"):
                names.add("*")
    return names


def _root(node: ast.expr) -> set[str]:
    """Return the name at the start of an expression such as `table[a].rows`, if it has one."""
    while isinstance(node, ast.Subscript | ast.Attribute):
        node = node.value
    return {node.id} if isinstance(node, ast.Name) else set()


def _checked(statement: ast.stmt) -> set[str]:
    names = set()
    for node in ast.walk(statement):
        match node:
            case ast.Call(ast.Attribute(attr="check") | ast.Name("check"), [ast.Name(name), *_]):
                names.add(name)
    return names


def _globals_read(scope: symtable.SymbolTable) -> set[str]:
    own = {name.get_name() for name in scope.get_symbols() if name.is_referenced() and name.is_global()}
    return own.union(*map(_globals_read, scope.get_children()))
