"""Showing users' text on a terminal, which would obey any control characters in it."""

import re
import sys
import unicodedata

# Controls, the marks that reorder or break a line, and halves of surrogate pairs.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """With each control character as its escape, such as `\\x1b`."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def notify(message: str) -> None:
    print(printable(message), file=sys.stderr)


def display_width(text: str) -> int:
    return len(text) if text.isascii() else sum(map(_character_width, text))


def shortened(text: str, width: int) -> str:
    """Printable, on one line, and at most `width` columns wide."""
    # Spaces and accents take no room, so read well past the width; but not all of a huge text.
    text = printable(" ".join(text[: 16 * width].split()))
    if display_width(text) <= width:
        return text
    used = 0
    for place, character in enumerate(text):
        used += _character_width(character)
        if used >= width:
            return f"{text[:place]}…"
    return text


def _character_width(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in ("W", "F") else 1
