"""/export and /erase."""

import io
import shlex
import unicodedata
from datetime import timedelta
from urllib.parse import urlsplit
from zipfile import ZIP_DEFLATED, ZipFile

from kodama.aws.keys import Folder, Shelf
from kodama.chat.context import NotForMe, Visit
from kodama.features.archive import exporting
from kodama.forgetting import erasure as erasing
from kodama.forgetting.tombstones import tombstone_of
from kodama.messages.outgoing import Bubble, Outgoing
from kodama.records import Record

_LINK_MINUTES = 15
_CONFIRM_MINUTES = 10
_YES = {"confirm", "yes", "erase", "はい", "確定", "消去"}
_NO = {"cancel", "no", "いいえ", "やめる", "キャンセル"}


def export(visit: Visit, _text: str) -> Outgoing:
    app, person = visit.app, visit.person
    packed = io.BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as bundle:
        for name, content in exporting.lay_out(exporting.of_person(app, person), visit.language).items():
            bundle.writestr(name, content)
    path = Folder.EXPORTS.path(person.id, "kodama-export.zip")
    app.bucket.put(path, packed.getvalue(), content_type="application/zip")
    app.bucket.purge(path, keep_current=True)
    link = app.bucket.link(path, seconds=_LINK_MINUTES * 60)
    lines = [visit.say("archive.exported", minutes=_LINK_MINUTES)]
    if urlsplit(link).netloc.endswith(".invalid"):
        lines.append(visit.say("archive.local_link", who=shlex.quote(person.account.removeprefix("local:"))))
    # On its own, since a signed link nearly fills a message on Discord.
    return Outgoing(bubbles=(Bubble(text="\n".join(lines)), Bubble(text=link)))


def erase(visit: Visit, text: str) -> Outgoing:
    app, word = visit.app, unicodedata.normalize("NFKC", text).lower().strip(" .!。")
    if visit.answering and word not in _YES | _NO:
        raise NotForMe
    asked = Shelf.LIMIT.key(visit.person.id, "erase asked")
    if word in _NO:
        app.table.delete(asked)
        return visit.tell("archive.kept")
    # Discord keeps old buttons, so one pressed by mistake next week only asks again.
    if word in _YES and (app.table.get(asked, Record) or _is_under_way(visit)):
        visit.receipt = visit.receipt.but(traceless=True)
        erasing.begin(app, visit.person.scopes)
        visit.afterwards(finish_erasing, people=" ".join(visit.person.scopes))
        return visit.tell("archive.erased")
    app.table.put(asked, Record(), expires=app.now() + timedelta(minutes=_CONFIRM_MINUTES))
    if visit.served:
        visit.expect("/erase", minutes=_CONFIRM_MINUTES)
    return visit.tell(
        "archive.sure_linked" if visit.person.linked else "archive.sure",
        visit.button("archive.erase_button", "/erase confirm"),
        visit.button("archive.export_button", "/export"),
        visit.button("archive.cancel_button", "/erase cancel"),
        minutes=_CONFIRM_MINUTES,
    )


def finish_erasing(visit: Visit, people: str) -> None:
    erasing.finish(visit.app, people.split())


def _is_under_way(visit: Visit) -> bool:
    tombstone = tombstone_of(visit.app, visit.person.id)
    return tombstone is not None and tombstone.stage == "begun"
