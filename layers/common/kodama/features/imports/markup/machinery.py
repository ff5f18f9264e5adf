"""What Obsidian, Logseq and their plug-ins put in a Markdown page: queries, properties, embeds and the like."""

import re
from collections.abc import Iterable, Iterator

TRACE = "\0"
"""Left on each line that machinery was taken from. No file that is read has this character."""

_BATCH_LINES = 2000
_PLUG_INS = (
    r"dataview(?:js)?|datacore\w*|tasks|query|base|button|meta-bind[\w-]*|tracker|charts?(?:view)?|toc|todoist"
    r"|table-of-contents|calendar[\w-]*|journals?-[\w-]+|habit[\w-]*|contributionGraph|leaflet|mapview|dynamic-embed"
)
_BULLET = r"[ \t>]*+(?:[-*+] +)?"
# No pattern runs on past a second opening mark, so one that is never closed takes nothing with it.
_MARKUP = re.compile(
    rf"""
      ^{_BULLET}`{{3,}}+\ ?(?:{_PLUG_INS})[ \t]*\n(?s:.*?)`{{3,}}
    | (?P<code>(?<!`)`{{3,}}+(?s:.*?)`{{3,}})
    | `\$?=\ ?[a-z(\[][^`\n]*` | `(?:INPUT|VIEW|BUTTON)\[[^`\n]*` | `button-[\w-]+`   # A query or a control in a line
    | (?P<span>`[^`\n]+`)
    | ^[ \t]*+:(?:LOGBOOK|PROPERTIES):[ \t]*
      (?:\n[ \t]*+(?:CLOCK:|[-*]\ State|:(?!END:|LOGBOOK:|PROPERTIES:)).*)*\n[ \t]*:END:
    | ^[ \t]*+(?:(?:SCHEDULED|DEADLINE|CLOSED):\ [<\[]\d.*)
    | \#\+BEGIN_QUERY(?s:(?!\#\+BEGIN_).)*?\#\+END_QUERY | \#\+(?:BEGIN|END)_[A-Z]+
    | <%(?s:(?!<%).)*?%> | <!--(?s:(?!<!--).)*?-->
    | <(?P<tag>svg|style|script)\b(?s:(?!<(?:svg|style|script)\b).)*?</(?P=tag)>
    | ^%%(?s:.*?)%% | (?<![\d%])%%.+?%%
    | \{{\{{cloze\ (?P<words>[^{{}}\n]*)\}}\}} | \{{\{{[A-Za-z\[\ ][^{{}}\n]*\}}\}}
    | !\[\[[^\[\]\n]*\]\] | !\[[^\[\]\n]*\]\(\.\./assets/[^()\n]*\)(?:\{{:[^{{}}\n]*\}})?
    | \(\([0-9a-f]{{8}}-[0-9a-f-]{{27}}\)\)                                             # A reference to a block
    | (?<!\S)\^(?=[a-z-]*\d|[a-z]{{6}}\b)[a-z0-9-]{{6,}}[ \t]*$                           # A block's id
    | (?<=>)\ ?\[![\w-]+\][-+]?(?P<above_more>(?=.*\n[ \t]*>))?                       # The kind of a callout
    | \#?\[\[(?P<link>(?:(?!<%|\{{\{{)[^\[\]\n])+)\]\]
    """,
    re.MULTILINE | re.VERBOSE,
)
_PROPERTY = re.compile(rf"^({_BULLET})\**([\w.-]+(?: [\w-]+){{0,3}})\**::\**(?:[ \t]+(.*))?$", re.MULTILINE)
_INLINE_FIELD = re.compile(r"[\[(]([\w -]{1,40}):: ?([^\[\]()\n]*)[\])]")
_APPS_OWN = re.compile(r"tags|alias|template.*|filters|query-.*|logseq\..*|file.*|exclude-.*", re.IGNORECASE)
_LINK = re.compile(r"\[\[([^\[\]\n|]*)[^\[\]\n]*\]\]")
_LINK_FROM_A_TEMPLATE = re.compile(rf"\[\[[^\[\]\n{TRACE}]*{TRACE}[^\[\]\n]*\]\]")
_PERIOD = re.compile(r"(?:19|20)\d\d(?:\b|_|年)|<%|\{\{")
_DIRECTIONS = re.compile(r"(?i)yesterday|tomorrow|prev(?:ious)?|next|day|week|month|year|[前翌昨明]の?日")


def removed(lines: Iterable[tuple[int, str]], *, is_one_day: bool) -> Iterator[tuple[int, str]]:
    """The same numbered lines. Wiki links become their words, and code is left alone."""
    for batch in _batches(lines):
        text = "\n".join(TRACE if _is_navigation(line, is_one_day) else line for _, line in batch)
        text = _LINK_FROM_A_TEMPLATE.sub(TRACE, _MARKUP.sub(_replacement, text))
        if "::" in text:
            parts = text.split("```")
            parts[::2] = (_INLINE_FIELD.sub(rf"\1: \2{TRACE}", _PROPERTY.sub(_property, it)) for it in parts[::2])
            text = "```".join(parts)
        yield from zip((number for number, _ in batch), text.split("\n"), strict=True)


def is_prose(value: str) -> bool:
    """Whether a property holds something that was written, and not a label, a list of them, a number or a link."""
    words = " ".join(word for word in value[:500].split() if "://" not in word and "%20" not in word)
    return bool(re.search(r"(?:\b[^\W\d_][\w'’]*+[.!?]? ){2}\w|\w[。！？]|\w[ぁ-ん].{6}|\w{2}[.!?]$", words))


def _batches(lines: Iterable[tuple[int, str]]) -> Iterator[list[tuple[int, str]]]:
    """A long file is cut above a heading if it has any, where no markup is likely to be open."""
    batch: list[tuple[int, str]] = []
    fenced = False
    for number, line in lines:
        if len(batch) >= (_BATCH_LINES if line.startswith("#") and not fenced else 10 * _BATCH_LINES):
            yield batch
            batch = []
        fenced ^= line.count("```") == 1
        batch.append((number, line))
    if batch:
        yield batch


def _is_navigation(line: str, is_one_day: bool) -> bool:
    """Links to the days before and after. In a file of many days, one such link alone dates what follows it."""
    if "[[" not in line or (line.startswith("#") and line.count("[[") == 1):
        return False
    periods = [target for target in _LINK.findall(line) if _PERIOD.search(target)]
    has_other_words = re.search(r"[^\W_]", _DIRECTIONS.sub("", _LINK.sub("", line)))
    is_only_periods = len(periods) == line.count("[[")
    return not has_other_words and (len(periods) > 1 or (is_one_day and is_only_periods))


def _replacement(found: re.Match[str]) -> str:
    if found["code"] or found["span"]:
        return found[0]
    if found["above_more"] is not None:  # Its title is a heading, and goes if nothing is left under it.
        return f" ######{TRACE}"
    if link := found["link"]:
        target, _, shown = link.partition("|")
        page, _, section = target.partition("#")
        return (shown or page or ("" if section.startswith("^") else section)) + TRACE
    return (found["words"] or "") + TRACE + f"\n{TRACE}" * found[0].count("\n")


def _property(found: re.Match[str]) -> str:
    bullet, name, value = found[1], found[2], found[3] or ""
    is_writing = is_prose(value.replace(TRACE, "")) and not _APPS_OWN.fullmatch(name)
    return f"{bullet}{name}: {value}{TRACE}" if is_writing else TRACE
