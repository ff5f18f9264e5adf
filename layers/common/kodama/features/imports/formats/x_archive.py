"""The posts in X's archive. Its likes, direct messages and deleted posts are never read."""

import html
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta

from pydantic import AwareDatetime, BaseModel, Field

from kodama.features.imports.dates import read_when
from kodama.features.imports.files import File
from kodama.features.imports.format import Format, Kind
from kodama.features.imports.json_items import records
from kodama.features.imports.rows import Options, Row, fault

_OPENING = re.compile(r"\s*window\.YTD\.(tweets?|note_tweet)\.part\d+\s*=")
_CREATED = re.compile(r"\w{3} (\w{3} \d\d?) (\S+ \S+) (\d{4})")
_REPOSTED = re.compile(r"(?:^|(?<=\s))[RQ]T:? @\w+:.*|^RT @.*|“@\w+:[^”]*”?", re.DOTALL)
"""A retweet, or the tail of an old post that quoted another by hand."""


class _Link(BaseModel):
    url: str = ""
    expanded_url: str | None = None


class _Entities(BaseModel):
    urls: list[_Link] = []
    media: list[_Link] = []


class _Versions(BaseModel):
    ids: list[str] = Field([], alias="editTweetIds")


class _Edit(BaseModel):
    versions: _Versions | None = Field(None, alias="editControlInitial")


class _EditInfo(BaseModel):
    initial: _Versions | None = None
    edit: _Edit | None = None


class _Post(BaseModel):
    id_str: str = ""
    created_at: str
    full_text: str
    entities: _Entities = _Entities()
    edit_info: _EditInfo = _EditInfo()


class _NoteLink(BaseModel):
    url: str = Field("", alias="shortUrl")
    expanded_url: str | None = Field(None, alias="expandedUrl")


class _NoteText(BaseModel):
    text: str
    urls: list[_NoteLink] = []


class _Note(BaseModel):
    """A long post. Only its beginning is among the other posts, under another id."""

    id: str = Field("", alias="noteTweetId")
    created_at: AwareDatetime = Field(alias="createdAt")
    core: _NoteText


def recognises(file: File) -> bool:
    return bool(_OPENING.match(file.head))


def read(file: File, options: Options) -> Iterator[Row]:
    return _long_posts(file) if "note_tweet" in file.head.partition("=")[0] else _posts(file)


def folder(file: File) -> str | None:
    parent = file.path.parent
    return f"{parent.parent}/" if parent.name == "data" else None


def _posts(file: File) -> Iterator[Row]:
    long_ones: dict[str, list[datetime]] = {}
    if notes := file.beside.get(str(file.path.with_name("note-tweet.js"))):
        for _, note in records(replace(notes), "item.noteTweet", _Note, after="="):
            long_ones.setdefault(_beginning(note.core.text), []).append(note.created_at)
    # Archives from before 2020 don't wrap each post in an object.
    path = "item.tweet" if re.search(r'"tweet"\s*:\s*\{', file.head) else "item"
    for number, post in records(file, path, _Post, after="="):
        when = read_when(_CREATED.sub(r"\1 \3 \2", post.created_at))
        if not isinstance(when, datetime) or not when.tzinfo:
            raise fault("bad_date", file.name, number, post.created_at)
        text = html.unescape(post.full_text)
        is_cut_short = any(abs(when - it) < timedelta(minutes=1) for it in long_ones.get(_beginning(text), ()))
        if not is_cut_short and not _was_edited_later(post):
            links = {it.url: it.expanded_url or it.url for it in post.entities.urls}
            links |= {it.url: "" for it in post.entities.media}
            yield Row(file.name, number, when, _with_links(_REPOSTED.sub("", text), links), id=post.id_str)


def _long_posts(file: File) -> Iterator[Row]:
    for number, note in records(file, "item.noteTweet", _Note, after="="):
        links = {it.url: it.expanded_url or it.url for it in note.core.urls}
        yield Row(file.name, number, note.created_at, _with_links(note.core.text, links), id=note.id)


def _beginning(text: str) -> str:
    """Only the short form of a reply begins with the names of those it answers."""
    return re.sub(r"@\w+|https://t\.co/\w+|[\s…]", "", text)[:20]


def _was_edited_later(post: _Post) -> bool:
    versions = post.edit_info.initial or (post.edit_info.edit and post.edit_info.edit.versions)
    return bool(versions and post.id_str in versions.ids[:-1])


def _with_links(text: str, links: dict[str, str]) -> str:
    return re.sub(r"https?://t\.co/[A-Za-z0-9]+", lambda found: links.get(found[0], found[0]), text).strip()


FORMAT = Format("x", Kind.NOTES, (".js",), recognises, read, folder)
