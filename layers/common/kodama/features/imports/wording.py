"""What is said about an input that has been read, alike by the command, the console and the chat."""

from collections.abc import Iterator

from kodama.features.imports.reading import Summary
from kodama.texts import Language, say

_KINDS_SHOWN = 8


def format_names(language: Language, summary: Summary) -> str:
    return say(language, "importing.and").join(say(language, f"formats.{name}") for name in summary.formats)


def left_out(language: Language, summary: Summary) -> Iterator[str]:
    if summary.skipped:
        yield say(language, "importing.skipped", skipped=summary.skipped)
    if summary.undated:
        yield say(language, "importing.skipped_undated", count=summary.undated)
    if passed := summary.passed_over:
        kinds = [f"{suffix} × {count:,}" for suffix, count in list(passed.items())[:_KINDS_SHOWN]]
        shown = ", ".join(kinds) + ", …" * (len(passed) > _KINDS_SHOWN)
        yield say(language, "importing.passed_over", count=sum(passed.values()), kinds=shown)
