"""Notion's pages, as Markdown: `# Title`, a line for each property, and the body."""

import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from itertools import chain

from kodama.features.imports.dates import When, leading_when
from kodama.features.imports.files import File
from kodama.features.imports.format import Format, Kind
from kodama.features.imports.formats.diaries import date_in_name, rows_of
from kodama.features.imports.formats.long_dates import read_long_date
from kodama.features.imports.markup import markdown
from kodama.features.imports.markup.machinery import is_prose
from kodama.features.imports.rows import Options, Row, field_of

ID = re.compile(r"(?:^|[ _+-]|%20)[0-9a-f]{32}(?=(?:_all)?(?: ?\(\d+\))?$)")
"""At the end of the stem of a page's or a database's file."""

_PROPERTY = re.compile(r"([^\s:#>*|!\[<-][^:\n]{0,60}): (.*)")
_CREATED = re.compile(r"crea[tc]|作成|erstell|cré|cria|생성|创建|建立", re.IGNORECASE)
_DAY = re.compile(r"date|day|日付|日にち|fecha|datum|날짜|日期", re.IGNORECASE)
_EDITED = r"edit|updat|modif|bearbeit|edici|ediç|更新|編集|編輯|编辑|편집|수정"
_ANOTHER_DAY = re.compile(
    rf"{_EDITED}|\bdue\b|deadline|birth|remind|fällig|geburt|échéance|límite|期限|締|誕生|截止|마감", re.IGNORECASE
)
# A date in a title is written as it looked on the day of the export, so it differs from one export to the next.
_RECENT_DAY = re.compile(
    r"@(?:today|yesterday|tomorrow|(?:last |next )?(?:mon|tues|wednes|thurs|fri|satur|sun)day"
    r"|今日|昨日|明日|(?:先週|来週|今週)?の?[月火水木金土日]曜日)(?: \d\d?:\d\d(?: [ap]m)?)?",
    re.IGNORECASE,
)
_UNTITLED = ("Untitled", "New page", "無題", "新規ページ")
# A link that is all of its line leads to a page inside this one, or to an attachment.
_CHILD = re.compile(r"^[ \t]*\[(?:(?!\]\().)*+\]\((?!https?:)\S*\)[ \t]*$", re.MULTILINE)
_RELATION = re.compile(r"[0-9a-f]{32}")


def recognises(file: File) -> bool:
    if file.suffix != ".md" or not file.head.lstrip().startswith("#"):
        return False
    if ID.search(file.path.stem):
        return True
    # A page that has been renamed is known by its properties, if nothing else would give it a date.
    heading, _, rest = file.head.strip().partition("\n")
    properties, body = _properties(rest.strip())
    return bool(date_among(properties)) and not (date_in_name(file.name) or _dated_lines(f"{heading}\n{body}", ""))


def read(file: File, options: Options) -> Iterator[Row]:
    heading, _, rest = file.text().strip().partition("\n")
    title, day_in_title = title_and_day(heading.lstrip("# "))
    properties, body = _properties(rest.strip())
    if not (when := date_among(properties)):  # Then these may be the first lines of the writing, and not properties.
        when, properties, body = day_in_title, {}, rest
    body = _CHILD.sub("", body)
    if when and _dated_lines(body, "#") < 2:
        yield Row(file.name, 1, when, markdown.under_title(title, "\n".join((*writing_among(properties), body))))
    elif markdown.plain(body):
        # A whole diary may be kept in one page, under a heading for each day.
        lines = (re.sub(r"^([#* -]*)@", r"\1", line) for line in ["" if when else f"# {title}", *body.split("\n")])
        for row in rows_of(file.name, enumerate(lines, 1), when):
            yield row._replace(text=markdown.plain(row.text))


def title_and_day(written: str) -> tuple[str, When | None]:
    """The title without any date in it, and that date."""
    title = _RECENT_DAY.sub("", markdown.plain(written))
    before, _, mention = title.rpartition("@")
    when, after = leading_when(mention)
    if when:  # `after` has been normalised, and the person's own characters are wanted.
        title = before + mention[len(mention.rstrip()) - len(after) :] if len(mention) < 100 else title
    elif when := read_long_date(mention):
        title = before
    title = title.strip(" \u3000:-–—|")
    return "" if title in _UNTITLED else title, when


def date_among(properties: Mapping[str, str]) -> When | None:
    """The person names the properties. A day that they set comes before the moment at which the page was made."""
    dated = {name: when for name, value in properties.items() if (when := _date(value))}
    names = [name for name in dated if not _ANOTHER_DAY.search(name)]
    created = next((dated[name] for name in names if _CREATED.search(name)), None)
    chosen = next((dated[name] for name in names if _DAY.search(name) and not _CREATED.search(name)), None)
    if isinstance(chosen, datetime) and isinstance(created, datetime):
        is_that_midnight = chosen == created.replace(hour=0, minute=0, second=0)
        return created if is_that_midnight else chosen
    # A page with no other date is at least as old as its last change.
    edited = (dated[name] for name in dated if re.search(_EDITED, name, re.IGNORECASE))
    return chosen or created or next(chain((dated[name] for name in names), edited), None)


def writing_among(properties: Mapping[str, str]) -> Iterator[str]:
    """The properties that hold writing, and not tags, ticks, people, dates or links to other pages."""
    for name, value in properties.items():
        if not value or _date(value) or _RELATION.search(value):
            continue
        if field_of(name) in ("text", "note"):
            yield value
        elif is_prose(value) and not re.search(r"(?i)tags?$|タグ|\bby$|者$", name):
            yield f"{name}: {value}"


def _dated_lines(text: str, beginning: str) -> int:
    return sum(bool(leading_when(it.lstrip("#*@[ -"))[0]) for it in text.split("\n") if it.startswith(beginning))


def _date(value: str) -> When | None:
    """The clock is the writer's own, so a zone after it is ignored, as is the end of a range."""
    written = re.sub(r" \([A-Z]{2,5}(?:[+-][\d:]+)?\)", "", value.partition("→")[0]).lstrip("@")
    when, rest = leading_when(written)
    return read_long_date(written) if rest or value[:8].isdigit() else when


def _properties(text: str) -> tuple[dict[str, str], str]:
    """Those of the first paragraph, and the rest of the page. A text property may run over several lines."""
    paragraph, _, body = text.partition("\n\n")
    properties: dict[str, str] = {}
    name = ""
    for line in paragraph.split("\n"):
        if found := _PROPERTY.fullmatch(line):
            name, line = found[1], found[2]
        elif not name:
            return {}, text
        properties[name] = f"{properties.get(name, '')}\n{line}".strip()
    return properties, body


FORMAT = Format("notion", Kind.NOTES, (".md",), recognises, read)
