"""Joining MP3 files and timing them. An MP3 is a run of frames, each with a header that gives its size and length."""

from collections.abc import Iterable, Iterator

from kodama.messages.outgoing import Audio

# Polly's 24 kHz is MPEG-2 Layer III, and so these are that format's tables.
_SYNC = (b"\xff\xf2", b"\xff\xf3")
_KILOBITS = (0, 8, 16, 24, 32, 40, 48, 56, 64, 80, 96, 112, 128, 144, 160, 0)
_HERTZ = (22_050, 24_000, 16_000, 0)
_SAMPLES_A_FRAME = 576
_TAG_HEADER = 10
_SUMMARY_WITHIN = 32


class NotAnMp3(ValueError):
    pass


def joined(files: Iterable[bytes]) -> Audio:
    """One after another, without their tags. Raises NotAnMp3."""
    frames: list[bytes] = []
    for file in files:
        if not (own := list(_frames(file))):
            raise NotAnMp3
        # An encoder may begin with a silent frame that states the file's length, which players would believe.
        is_a_summary = any(mark in own[0][:_SUMMARY_WITHIN] for mark in (b"Xing", b"Info"))
        frames += own[1:] if is_a_summary else own
    milliseconds = sum(1000 * _SAMPLES_A_FRAME / _hertz(frame) for frame in frames)
    return Audio(mp3=b"".join(frames), milliseconds=round(milliseconds))


def _frames(file: bytes) -> Iterator[bytes]:
    at = _tag_size(file)
    while (size := _frame_size(file[at : at + 4])) and at + size <= len(file):
        yield file[at : at + size]
        at += size


def _tag_size(file: bytes) -> int:
    """An ID3 tag gives its size in four bytes of seven bits each."""
    if not file.startswith(b"ID3"):
        return 0
    return _TAG_HEADER + sum(byte << 7 * place for place, byte in enumerate(reversed(file[6:_TAG_HEADER])))


def _frame_size(header: bytes) -> int:
    """0 if it is not a frame's header."""
    if len(header) < 4 or not header.startswith(_SYNC):
        return 0
    kilobits, hertz, padding = _KILOBITS[header[2] >> 4], _hertz(header), header[2] >> 1 & 1
    return _SAMPLES_A_FRAME // 8 * kilobits * 1000 // hertz + padding if kilobits and hertz else 0


def _hertz(header: bytes) -> int:
    return _HERTZ[header[2] >> 2 & 3]
