"""Keeps the garbage collector out of large imports, which make hundreds of thousands of objects that all stay."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def loading_for_good() -> Iterator[None]:
    """Whatever exists when the imports end is never again searched for cycles."""
    modules = len(sys.modules)
    gc.disable()
    try:
        yield
        # The local stack runs a handler's file many times, and must not keep its garbage each time.
        if len(sys.modules) > modules:
            gc.freeze()
    finally:
        gc.enable()
