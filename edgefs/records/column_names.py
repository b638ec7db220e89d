"""What a column's name says about its contents."""

import re
import unicodedata
from collections.abc import Sequence


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


# These often stand beside the real text, whatever that is called.
HEADINGS = _names("headline title subject")
TEXT_NAMES = _names(
    "text texts sentence sentences utterance utterances query queries question message messages body content "
    "document review comment tweet phrase example input prompt description feedback "
    "reviewtext messagetext commenttext tweettext fulltext"
)
LABEL_NAMES = _names(
    "label labels intent category class topic tag target sentiment labelname labeltext classname intentname"
)
# A name that ends in one of these is about the text, as `message_id` and `Created at` are.
_METADATA = LABEL_NAMES | _names(
    "id uid uuid key idx index no nr number # date time timestamp year at by created updated published url "
    "link author user username name source lang language status priority queue type split score rating "
    "stars count length price prediction confidence"
)
_WORD = re.compile(r"[^\W\d_]+|#")
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_MAX_COMPOUND_WORDS = 3


def column_key(name: str) -> str:
    """What the spellings of a column's name share: `Label Name`, `label_name` and `labelName`."""
    return re.sub(r"[\s_\-\ufeff]+", "", unicodedata.normalize("NFKC", name).casefold())


def is_text_name(name: str) -> bool:
    key = column_key(name)
    return key in TEXT_NAMES or key in HEADINGS


def is_label_name(name: str) -> bool:
    return column_key(name) in LABEL_NAMES


def likely_texts(names: Sequence[str]) -> list[int]:
    """The places that could hold the text, where no column is called "text"."""
    possible = {place: _words(name) for place, name in enumerate(names) if not _is_metadata(name)}
    if any(column_key(names[place]) in TEXT_NAMES for place in possible):
        return [
            place
            for place, words in possible.items()
            if is_text_name(names[place]) or not TEXT_NAMES.isdisjoint(words)
        ]
    if any(column_key(names[place]) in HEADINGS for place in possible):
        return list(possible)
    # "Customer message" is a name and "no message" a text, so the other columns must show this is a header.
    if len(possible) == 1 and sum(bool(_words(name)) for name in names) > 1:
        ((place, words),) = possible.items()
        if 0 < len(words) <= _MAX_COMPOUND_WORDS and words[-1] in TEXT_NAMES:
            return [place]
    return []


def _words(name: str) -> list[str]:
    return _WORD.findall(_CAMEL_HUMP.sub(" ", unicodedata.normalize("NFKC", name)).casefold())


def _is_metadata(name: str) -> bool:
    """A column with no name, or pandas' `Unnamed: 0`, is an index or is empty."""
    words = _words(name)
    if not name.strip() or words == ["unnamed"] or is_label_name(name):
        return True
    return bool(words) and (words[-1] in _METADATA or words[0] in {"has", "is", "num"})
