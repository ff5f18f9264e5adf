"""WhatsApp's "Export chat", from Android or iOS, in any language."""

import re
from collections.abc import Iterator

from kodama.features.imports import stamped_lines
from kodama.features.imports.files import File
from kodama.features.imports.format import Format, Kind
from kodama.features.imports.rows import Options, Row
from kodama.features.imports.stamps import INVISIBLE, visible

_MARK = "\u200e"
"""iOS puts it before whatever the app wrote, in every language. Android has no such sign, so its words are listed."""
_ITS_NAME = re.compile(r"^_chat\b|whatsapp|واتساب", re.IGNORECASE)
_ENCRYPTED = re.compile(
    r"(?:Messages (?:and calls|to this \w+(?: and calls)?|you send to this .{1,30}) are .{0,30}end-to-end encrypt"
    r"|Nachrichten .{0,50}Ende-zu-Ende|Los mensajes .{0,70}de extremo a extremo|As mensagens .{0,70}de ponta a ponta"
    r"|Les messages .{0,70}de bout en bout|I messaggi .{0,70}end-to-end|Berichten .{0,50}end-to-end"
    r"|メッセージと通話はエンドツーエンド|[訊消]息.{0,12}端[對到]端加密"
    r"|ההודעות .{0,40}מקצה לקצה|الرسائل .{0,40}مشفرة).*"
)
_NO_WORDS = re.compile(
    r"null|(?:(?:This message was|You) deleted(?: this message)?(?: (?:by|as) admin.*)?|Waiting for this message.*"
    r"|Diese Nachricht wurde gelöscht|Du hast diese Nachricht gelöscht|Se eliminó este mensaje|Eliminaste este mensaje"
    r"|Este mensaje fue eliminado|Mensagem apagada|(?:Es[st]a mensagem foi apagada|Você apagou es[st]a mensagem)"
    r"|Ce message a été supprimé|Vous avez supprimé ce message|Questo messaggio è stato eliminato"
    r"|Hai eliminato questo messaggio|Dit bericht is verwijderd|(?:Je|U) (?:hebt|heeft) dit bericht verwijderd"
    r"|(?:Данное |Это )?сообщение удалено|Вы удалили (?:данное|это) сообщение|Bu mesaj silindi|Bu mesajı sildiniz"
    r"|Pesan ini (?:telah )?dihapus|Anda (?:telah )?menghapus pesan ini|(?:تم حذف|لقد حذفت) هذه الرسالة"
    r"|(?:הודעה זו|ההודעה הזו) נמחקה|מחקת את ההודעה הזו|(?:この)?メッセージ[はを]削除(?:されま|しま)した"
    r"|此訊息已刪除|[你您]已刪除此訊息|[这此]条?消息已删除|[你您]已?删除了?[这此]条?消息|삭제된 메시지입니다"
    r"|Missed (?:group )?(?:voice|video) call|Verpasster (?:Sprach|Video)anruf|(?:Video)?llamada (?:de voz )?perdida"
    r"|Chamada de (?:voz|vídeo) perdida|Appel (?:vocal|vidéo) manqué|不在着信|live location shared"
    # Those of iOS, in case its marks were lost on the way.
    r"|(?:imag\w+|immagine|bild|v[ií]d[eé]o|[aá]udio|sticker|GIF|do[ck]umento?|Contact card|video note) "
    r"(?:omitted|weggelassen|omitid[oa]|ocultad[oa]|absente?|omis|omess[oa])|\w+ הושמטה?|\w{2}已[略忽][去略])[.。]?"
    r"|[^\n:]{2,20}: https://(?:maps\.google\.com/\?q=|foursquare\.com/v/)\S+"
    r"|(?:POLL|EVENT|UMFRAGE|ENCUESTA|ENQUETE|SONDAGE|SONDAGGIO|PEILING|ОПРОС|投票|アンケート):\n(?s:.*\d.*)",
    re.IGNORECASE,
)
_FILE = r"[^\n]{1,200}\.[A-Za-z][A-Za-z0-9]{1,4}"
# Each may have a caption under it.
_ATTACHMENT = re.compile(
    r"\A(?:<[^\W\d_][^<>\n]{2,200}>"
    r"|(?:[A-Z]{3}-\d{8}-WA\d+\.\w*|[^\n]{1,200}\.(?i:jpe?g|png|webp|gif|mp[34]|opus|m4a|pdf|vcf|docx?|xlsx?|pptx?"
    rf"|txt|md|csv|json|zip|apk)) ?[(（<][^\d()<>\n]{{2,30}}[)）>](?:\n{_FILE}$)?|{_FILE} \(file attached\))$",
    re.MULTILINE,
)
_EDITED = re.compile(
    r"<[^<>\n]{0,30}(?:edit|modifi|bearbeitet|bewerkt|redig|edytow|muokat|uprav|измен|редаг|düzenlen|disunting"
    r"|編集|編輯|编辑|수정|편집|แก้ไข|chỉnh sửa|تعديل|נערכה|एडिट)[^<>\n]{0,30}>\Z",
    re.IGNORECASE,
)
# Several messages copied at once each get a stamp, which on a phone has no year.
_COPIED = re.compile(r"^\[(?=[^\]\n]*\d[/.-] ?\d)(?=[^\]\n]*\d[:.]\d\d)[^\]\n]{8,40}\] ([^:\n]{1,60}):\s", re.MULTILINE)


def recognises(file: File) -> bool:
    if file.suffix in (".csv", ".tsv") or not stamped_lines.has_stamps(file) or _is_attached(file):
        return False
    if is_certain(file):
        return True
    return bool(stamped_lines.opening(file)) and stamped_lines.has_speakers(file)


def is_certain(file: File) -> bool:
    signs = (f": {_MARK}" in file.head, ": <Media omitted>" in file.head, _ENCRYPTED.search(file.head[:2000]))
    return bool(_ITS_NAME.search(file.path.name) or (any(signs) and stamped_lines.opening(file)))


def read(file: File, options: Options) -> Iterator[Row]:
    for message in stamped_lines.messages(file, options):
        text = message.text
        has_media = message.first_line.startswith(f"{_MARK}[")
        is_marked = text.startswith(_MARK) and not visible(text).startswith(("@", "<"))
        if is_marked and message.first_line.lstrip(INVISIBLE).startswith("["):
            # A notice may stand under a group's name, which is not to be offered as a speaker.
            if message.speaker and has_media:
                yield Row(file.name, message.line, message.when, "", message.speaker)
        elif message.speaker and not _ENCRYPTED.fullmatch(visible(text)):
            own, *copied = _COPIED.split(_words(text, has_media))
            for speaker, words in zip([message.speaker, *copied[::2]], [own, *copied[1::2]], strict=True):
                yield Row(file.name, message.line, message.when, words.strip(), " ".join(speaker.split()) or "~")


def folder(file: File) -> str | None:
    """What was attached lies beside the chat, whoever sent it. A chat may also be put in a folder of one's own."""
    parent = file.path.parent
    is_export = parent.suffix.lower() == ".zip" or _ITS_NAME.search(parent.name) or file.path.stem == "_chat"
    attached = (f"{parent}/{it}" for it in re.findall(r": ([^:\n]+\.\w{2,5}) ?[(（>]", visible(file.head)))
    return f"{parent}/" if is_export or any(name in file.beside for name in attached) else None


def _is_attached(file: File) -> bool:
    """Someone may have sent an export of another chat. This one's is named like its zip, or `_chat.txt`."""
    parent = file.path.parent
    stem = re.sub(r"(?i)( ?\(\d+\))?(\.zip)?$", "", parent.name)
    main = next((it for it in (f"{parent}/_chat.txt", f"{parent}/{stem}.txt") if it in file.beside), file.name)
    return main != file.name


def _words(marked: str, has_media: bool) -> str:
    before, mark, after = marked.rpartition(_MARK)
    if mark and re.fullmatch(r"<[^<>\n]+>", after) and not re.search(r"\.\w+>", after):  # "Edited", in any language.
        marked = before
        before, mark, after = marked.rpartition(_MARK)
    if mark and "\n" not in after and (has_media or after.startswith("<") or after.endswith(" omitted")):
        # iOS writes a caption, or a document's name and length, before its placeholder.
        marked = re.sub(rf"\A{_FILE}(?: • .*)?\Z", "", before.strip())
    text = visible(marked).strip()
    text = _ATTACHMENT.sub("", _EDITED.sub("", text) if text.endswith(">") else text).strip()
    return "" if _NO_WORDS.fullmatch(text) else text


FORMAT = Format("whatsapp", Kind.CHAT, (".txt",), recognises, read, folder)
