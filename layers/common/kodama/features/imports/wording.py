"""What is said about an input that has been read, alike by the command, the pages and the chat."""

from collections.abc import Iterator

from kodama.features.imports.reading import Summary
from kodama.texts import Language, Problem, catalogue, say

_KINDS_SHOWN = 8


def format_names(language: Language, summary: Summary) -> str:
    return say(language, "importing.and").join(say(language, f"formats.{name}") for name in summary.formats)


def for_a_page(problem: Problem) -> Problem:
    """A text that names a flag or something to say in a chat has a twin among the page's."""
    twin = f"instead_of_{problem.key.replace('.', '_')}"
    return Problem(f"page_imports.{twin}", **problem.values) if twin in catalogue("en", "page_imports") else problem


def left_out(language: Language, summary: Summary) -> Iterator[str]:
    if summary.skipped:
        yield say(language, "importing.skipped", skipped=summary.skipped)
    if summary.undated:
        yield say(language, "importing.skipped_undated", count=summary.undated)
    if passed := summary.passed_over:
        kinds = [f"{suffix} × {count:,}" for suffix, count in list(passed.items())[:_KINDS_SHOWN]]
        shown = ", ".join(kinds) + ", …" * (len(passed) > _KINDS_SHOWN)
        yield say(language, "importing.passed_over", count=sum(passed.values()), kinds=shown)
