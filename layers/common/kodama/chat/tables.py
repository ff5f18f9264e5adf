"""Markdown tables as lists, since neither LINE nor Discord draws a table."""

import re

_RULE_CELL = re.compile(r":?-+:?")


def without_tables(text: str) -> str:
    """A line for each row, which names its columns. Blocks of code stay as they are."""
    lines, shown = text.split("\n"), []
    at, in_code = 0, False
    while at < len(lines):
        in_code ^= lines[at].lstrip().startswith("```")
        if in_code or not _starts_a_table(lines[at : at + 2]):
            shown.append(lines[at])
            at += 1
            continue
        headings, end = _cells(lines[at]), at + 2
        while end < len(lines) and "|" in lines[end]:
            end += 1
        rows = [_row(headings, _cells(line)) for line in lines[at + 2 : end]] or [_row([], headings)]
        shown += [f"- {row}" for row in rows if row]
        at = end
    return "\n".join(shown)


def _starts_a_table(lines: list[str]) -> bool:
    return len(lines) == 2 and all("|" in line for line in lines) and all(map(_RULE_CELL.fullmatch, _cells(lines[1])))


def _cells(line: str) -> list[str]:
    cells = re.split(r"(?<!\\)\|", re.sub(r"^\||(?<!\\)\|$", "", line.strip()))
    return [re.sub(r"<br ?/?>", " ", cell).replace("\\|", "|").strip() for cell in cells]


def _row(headings: list[str], cells: list[str]) -> str:
    """The first cell says what the row is about: `Tea — Price: 300 / Size: S`."""
    labels = headings[1:] + [""] * len(cells)
    values = [f"{label}: {cell}" if label else cell for label, cell in zip(labels, cells[1:], strict=False) if cell]
    return " — ".join(filter(None, [cells[0], " / ".join(values)]))
