"""Imports from a generated SDK only the classes that are used.

Such an SDK's `__init__.py` files are indexes, which import every one of its hundreds of models. Here an index is read
instead of run, and its own import of each name runs when that name is first asked for. The SDK's files are not changed.
"""

import ast
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec, module_from_spec, resolve_name
from types import ModuleType
from typing import Any


def import_on_demand(*packages: str) -> None:
    """Applies to these packages and those inside them, unless they have been imported already."""
    _FINDER.prefixes |= {f"{package}." for package in packages}


def put_off_index(name: str) -> None:
    """Lets one module be imported from a package whose `__init__.py` has code. That runs when a name is wanted."""
    if name not in sys.modules and (spec := find_spec(name)) and (loader := spec.loader):
        package = module_from_spec(spec)

        def find(wanted: str) -> Any:
            del vars(package)["__getattr__"]
            loader.exec_module(package)
            return getattr(package, wanted)

        vars(package)["__getattr__"] = find
        sys.modules[name] = package


class _Finder:
    prefixes: frozenset[str] = frozenset()

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if not f"{name}.".startswith(tuple(self.prefixes)):
            return None
        spec = PathFinder.find_spec(name, path, target)
        if spec and spec.origin and spec.submodule_search_locations:
            spec.loader = _IndexLoader(name, spec.origin)
        return spec


class _IndexLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        index = _read_index(self.name, self.get_data(self.path))
        if index is None:
            super().exec_module(module)
            return

        def find(name: str) -> Any:
            if name not in index:
                raise AttributeError(f"module {self.name!r} has no attribute {name!r}")
            exec(compile(ast.Module([index[name]], []), self.path, "exec"), vars(module))
            return vars(module)[name]

        public = [name for name in index if not name.startswith("_")]
        vars(module).update(__getattr__=find, __all__=public, __dir__=lambda: sorted({*vars(module), *index}))


def _read_index(package: str, source: bytes) -> dict[str, ast.ImportFrom] | None:
    """For each name, the statement that imports it alone. None if the file is more than an index."""
    tree = ast.parse(source)
    index: dict[str, ast.ImportFrom] = {}
    origins = set()
    for line in tree.body[1:] if ast.get_docstring(tree, clean=False) else tree.body:
        if not isinstance(line, ast.ImportFrom) or not line.module:
            return None
        origin = resolve_name("." * line.level + line.module, package)
        for alias in line.names if origin != "__future__" else ():
            name = alias.asname or alias.name
            index[name] = ast.copy_location(ast.ImportFrom(line.module, [alias], line.level), line)
            origins.add((name, origin))
    # Importing a submodule sets the attribute of its name, which would then hide a class or function of that name.
    hidden = any(origin == f"{package}.{name}" for name, origin in origins)
    return None if hidden or "*" in index else index


_FINDER = _Finder()
sys.meta_path.insert(0, _FINDER)
