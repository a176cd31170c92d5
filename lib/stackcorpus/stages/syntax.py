"""What a module does, without its comments, docstrings, layout and the wording of its errors."""

import ast
import re
from importlib.resources.abc import Traversable

_REASON = re.compile(r"^[a-z-]+(?=:|$)")  # As in "bad-row: it has no date". The ledger counts by it.


class Syntax:
    """A syntax tree as a flat list. Unlike `ast.dump`, it is the same on every version of Python."""

    def __init__(self, folder: Traversable, file: str) -> None:
        self.words: list[object] = []
        self.imports: set[str] = set()  # `from a import b` gives "a.b".
        self._files_beside = {entry.name: entry for entry in folder.iterdir() if entry.is_file()}
        self._add(ast.parse((folder / file).read_bytes()), in_error=False)

    def _add(self, node: object, in_error: bool) -> None:
        match node:
            case ast.Expr(ast.Constant()):
                pass  # A docstring.
            case ast.Constant(str(text)) | ast.JoinedStr([ast.Constant(str(text)), *_]) if in_error:
                self.words += _REASON.findall(text)
            case ast.JoinedStr() if in_error:
                pass
            case ast.JoinedStr(parts):  # Some versions put empty strings between the parts.
                for part in parts:
                    if getattr(part, "value", None) != "":
                        self._add(part, in_error)
            case ast.Constant(str(name)) if name in self._files_beside:  # A table of data that it reads.
                self.words.append(self._files_beside[name].read_bytes().splitlines())
            case ast.Constant(value):
                self.words.append(value)
            case ast.AST():
                self.imports.update(_imported_by(node))
                self.words.append(type(node).__name__)
                in_error = in_error or _makes_an_error(node)
                for name, child in ast.iter_fields(node):
                    if child not in (None, []):  # Later versions add fields, which our code leaves empty.
                        self.words.append(name)
                        self._add(child, in_error)
            case list():
                for item in node:
                    self._add(item, in_error)
                self.words.append("end")
            case _:
                self.words.append(node)


def _imported_by(node: ast.AST) -> list[str]:
    if isinstance(node, ast.ImportFrom):
        return [f"{node.module}.{alias.name}" for alias in node.names]
    return [alias.name for alias in node.names] if isinstance(node, ast.Import) else []


def _makes_an_error(node: ast.AST) -> bool:
    is_error_call = isinstance(node, ast.Call) and getattr(node.func, "id", "").endswith("Error")
    return is_error_call or isinstance(node, ast.Raise)
