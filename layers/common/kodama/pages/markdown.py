"""Renders untrusted Markdown: no HTML, no images, and links only to the web or to mail."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.common.utils import unescapeAll
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup, escape

_SAFE_LINK = re.compile(r"https?://|mailto:", re.IGNORECASE)
_NOTE_LINK = re.compile(r"\[\[([^\[\]|#\n]{1,120})(?:#[^\[\]|\n]{0,120})?(?:\|([^\[\]\n]{0,120}))?\]\]")
_BOLD_IN_JAPANESE = re.compile(
    r"\*\*((?=[「『（【])(?:\\.|[^\\*\n]){1,300}|[^\s*](?:\\.|[^\\*\n]){0,300}[」』）】。！？：])\*\*"
)
_ADDRESS = re.compile(r"(https?://[!#-;=?-~]+)")
# Code and addresses come first, and are left alone.
_LITERAL = re.compile(
    r"(?P<kept>(?s:```.*?```)|`[^`\n]+`|\]\([^)\n]{0,2000}\)|\[\[[^\]\n]{1,400}\]\]|https?://[!#-;=?-~]+)"
    r'|“[^“”]{1,2000}”|「[^「」]{1,2000}」|『[^『』]{1,2000}』|(?<![A-Za-z0-9])"[^"\n]{1,2000}"'
    r"|(?<=\d)\*+(?=\d)|(?<=[\w)])\*(?=[A-Za-z0-9(])"
)
_MARK = re.compile(r"\[\[[^\]\n]{1,400}\]\]|([!-/:-@\[-`{-~])")
_LINK = Markup('<a href="{0}" rel="noopener noreferrer" target="_blank">{0}</a>')


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:  # noqa: N802
        return bool(_SAFE_LINK.match(url))


def _link_open(renderer: Any, tokens: Sequence[Token], at: int, options: Any, env: Any) -> str:
    link = tokens[at]
    link.attrs |= {"rel": "noopener noreferrer", "target": "_blank", "title": link.attrs["href"]}
    return str(renderer.renderToken(tokens, at, options, env))


def _cell_open(_renderer: Any, tokens: Sequence[Token], at: int, *_: Any) -> str:
    # A column's alignment is an inline style, which the page's policy forbids.
    return f"<{tokens[at].tag}>"


def _note_link(state: StateInline, silent: bool) -> bool:
    if not (state.env["notes"] and (found := _NOTE_LINK.match(state.src, state.pos, state.posMax))):
        return False
    if not silent:
        words, address = found[2] or found[1], state.env["notes"](found[1])
        shape = Markup('<a href="{1}">{0}</a>') if address else Markup('<span class="unwritten">{0}</span>')
        state.push("html_inline", "", 0).content = str(shape.format(words, address))
    state.pos = found.end()
    return True


def _bold_in_japanese(state: StateInline, silent: bool) -> bool:
    """CommonMark wants a space outside `**「…」**`, and Japanese has none."""
    if not (found := _BOLD_IN_JAPANESE.match(state.src, state.pos, state.posMax)) or _is_bold(state):
        return False
    if not silent:
        state.push("html_inline", "", 0).content = str(Markup("<strong>{}</strong>").format(unescapeAll(found[1])))
    state.pos = found.end()
    return True


def _is_bold(state: StateInline) -> bool:
    return state.src.count("**", 0, state.pos) % 2 == 1


_parser = _Parser("js-default", {"html": False, "breaks": True, "maxNesting": 20}).disable("image")
_parser.inline.ruler.before("emphasis", "bold_in_japanese", _bold_in_japanese)
_parser.inline.ruler.before("link", "note_link", _note_link)
_parser.add_render_rule("link_open", _link_open)
_parser.add_render_rule("th_open", _cell_open)
_parser.add_render_rule("td_open", _cell_open)


def markdown(text: str, *, notes: Callable[[str], str] | None = None) -> Markup:
    """In a vault, `notes` gives the address of the note that a `[[link]]` names, or nothing if there is none."""
    return Markup(_parser.render(_LITERAL.sub(_escaped, text), {"notes": notes}))


def _escaped(found: re.Match[str]) -> str:
    """A model quotes people, so no mark means anything between quotation marks, nor does the * of 2*3*4."""
    return found["kept"] or _MARK.sub(lambda mark: f"\\{mark[1]}" if mark[1] else mark[0], found[0])


def linked(text: str) -> Markup:
    """Plain text with its web addresses as links. Notices quote people, so they aren't read as Markdown."""
    pieces = enumerate(_ADDRESS.split(text))
    return Markup().join(_LINK.format(piece) if at % 2 else escape(piece) for at, piece in pieces)
