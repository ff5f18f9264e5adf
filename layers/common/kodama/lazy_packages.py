"""Imports from a generated SDK only the classes that are used.

Such an SDK's `__init__.py` files are indexes, which import every one of its hundreds of models. Here an index is read
instead of run, and each of its names is imported when it is first asked for. The SDK's files are not changed.
"""

import ast
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import find_spec, module_from_spec, resolve_name
from types import ModuleType
from typing import Any


def import_on_demand(*packages: str) -> None:
    """Applies to these packages and those inside them, unless they have been imported already."""
    _FINDER.prefixes |= {f"{package}." for package in packages}


def import_without_index(module: str) -> ModuleType:
    """One module of a package whose `__init__.py` has code. That still runs, once anything is asked of the package."""
    name = module.partition(".")[0]
    if name not in sys.modules and (spec := find_spec(name)) and (loader := spec.loader):
        package = module_from_spec(spec)

        def find(wanted: str) -> Any:
            del vars(package)["__getattr__"]
            loader.exec_module(package)
            return getattr(package, wanted)

        vars(package)["__getattr__"] = find
        sys.modules[name] = package
    return import_module(module)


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
            source, original = index[name]
            value = vars(module)[name] = getattr(import_module(source), original)
            return value

        public = [name for name in index if not name.startswith("_")]
        vars(module).update(__getattr__=find, __all__=public, __dir__=lambda: sorted({*vars(module), *index}))


def _read_index(package: str, source: bytes) -> dict[str, tuple[str, str]] | None:
    """The module that each name comes from, and its name there. None if the file is more than an index."""
    tree = ast.parse(source)
    index: dict[str, tuple[str, str]] = {}
    for statement in tree.body[1:] if ast.get_docstring(tree, clean=False) else tree.body:
        if not isinstance(statement, ast.ImportFrom) or not statement.module:
            return None
        origin = resolve_name("." * statement.level + statement.module, package)
        if origin != "__future__":
            index |= {alias.asname or alias.name: (origin, alias.name) for alias in statement.names}
    # Importing a submodule sets the attribute of its name, which would then hide a class or function of that name.
    hidden = any(origin == f"{package}.{name}" for name, (origin, _) in index.items())
    return None if hidden or "*" in index else index


_FINDER = _Finder()
sys.meta_path.insert(0, _FINDER)
