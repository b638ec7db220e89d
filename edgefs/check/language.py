"""Does the model know the texts' language? Its own tokeniser tells, whatever it was distilled for."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from edgefs.tokenizer import UNKNOWN_TOKEN, Tokenizer

SAMPLE_TEXTS, SAMPLE_CHARACTERS = 500, 300
MIN_WORDS = 15
# A word is shattered if its pieces are smaller than this. In bytes, since an Arabic letter says more.
PIECE_BYTES = 3
# Shorter words are tokens by chance: "de", "la" and "mon" all are in an English vocabulary.
LONG_WORD = 4
# Jargon and typing errors shatter words too, but leave ordinary long words whole around them.
SHATTERED_SHARE, LONG_UNKNOWN_SHARE = 0.2, 0.65

_IDEOGRAPH = re.compile("([\u3400-\u9fff])")


@dataclass(frozen=True)
class ForeignText:
    unknown_share: float  # Of the words, those that are not tokens.
    commonest: list[str]  # Some shattered words.


def foreign_text(texts: Sequence[str], tokenizer: Tokenizer) -> ForeignText | None:
    """The evidence, if the texts as a whole are in a language that the tokeniser was not made for."""
    sample = list(dict.fromkeys(texts[:: 1 + len(texts) // SAMPLE_TEXTS]))
    words = Counter(word for text in sample for word in _words(text[:SAMPLE_CHARACTERS]))
    if words.total() < MIN_WORDS:
        return None
    stand_ins = _stand_in_ids(tokenizer)
    # Many tokenisers spell a text's first word differently, so each word is put after another.
    lead = len(tokenizer.encode("a"))
    shattered: Counter[str] = Counter()
    unknown = long = long_unknown = 0
    for word, uses in words.items():
        ids = tokenizer.encode(f"a {word}").tolist()
        pieces, unreadable = len(ids) - lead, not stand_ins.isdisjoint(ids)
        is_split = pieces > 1 and len(word) > 1
        if unreadable or (is_split and len(word.encode()) < PIECE_BYTES * pieces) or pieces >= len(word) > 2:
            shattered[word] = uses
        unknown += uses * (unreadable or is_split)
        if unreadable or len(word) >= LONG_WORD:
            long += uses
            long_unknown += uses * (unreadable or is_split)
    if shattered.total() < SHATTERED_SHARE * words.total() or long_unknown <= LONG_UNKNOWN_SHARE * long:
        return None
    return ForeignText(unknown / words.total(), [word for word, _ in shattered.most_common(3)])


def _words(text: str) -> list[str]:
    """Runs of letters, without codes, paths and addresses. An ideograph is a word by itself."""
    spaced = _IDEOGRAPH.sub(r" \1 ", unicodedata.normalize("NFKC", text))
    words = (chunk.strip(".,!?;:\"'()¿¡«»“”„。、،؟।") for chunk in spaced.lower().split())
    return [word for word in words if word and all(unicodedata.category(c)[0] in "LM" for c in word)]


def _stand_in_ids(tokenizer: Tokenizer) -> set[int]:
    """The tokens that take the place of characters which the vocabulary lacks."""
    vocabulary = tokenizer.vocabulary
    spares = range(len(vocabulary) - tokenizer.settings.spare_tokens, len(vocabulary))
    return {*spares, *(vocabulary[token] for token in (UNKNOWN_TOKEN, "<unk>") if token in vocabulary)}
