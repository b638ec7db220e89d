"""The WordPiece vocabulary of a BiLSTM, and how its tokens are put to a teacher."""

import json
import re
import string
import unicodedata
from collections.abc import Iterable

import tokenizers

from edgefs.tokenizer import FIRST_SPARE, UNKNOWN_TOKEN, Tokenizer, TokenizerSettings

# A prime, so that the characters of one script never share a spare.
SPARES = [chr(FIRST_SPARE + index) for index in range(509)]
LEARNT_PIECES = 27_500  # With the emoji and the spares, as many rows as fit in 10 MB.
EMOJI = re.compile(
    "[\u2600-\u27bf\u2b50\U0001f300-\U0001f64f\U0001f680-\U0001f6ff\U0001f90c-\U0001f9ff\U0001fa70-\U0001faff]"
)
# Latin, Greek, punctuation, currency and mathematics: what an English teacher's tokens can speak for.
WESTERN = re.compile("[\x21-\u024f\u0370-\u03ff\u2000-\u22ff]+")
NORMALIZER = {
    "type": "Sequence",
    "normalizers": [
        # Python splits words at these, and BERT would delete them: make the two agree.
        {"type": "Replace", "pattern": {"Regex": r"[\x0b\x0c\x1c-\x1f\u0085]"}, "content": " "},
        {
            "type": "BertNormalizer",
            "clean_text": True,
            "handle_chinese_chars": True,
            "strip_accents": True,
            "lowercase": True,
        },
    ],
}


def wordpiece_tokenizer(tokens: Iterable[str], max_tokens: int = 256) -> Tokenizer:
    """A tokeniser of `tokens`, the ASCII characters and the spares, which come last."""
    letters = string.ascii_lowercase + string.digits
    alphabet = [*letters, *(f"##{letter}" for letter in letters), *string.punctuation]
    spares = set(SPARES)
    known = dict.fromkeys([UNKNOWN_TOKEN, *alphabet, *(token for token in tokens if token not in spares)])
    definition: dict[str, object] = {
        "version": "1.0",
        "truncation": None,
        "padding": None,
        "added_tokens": [],
        "normalizer": NORMALIZER,
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": None,
        "decoder": None,
        "model": {
            "type": "WordPiece",
            "unk_token": UNKNOWN_TOKEN,
            "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100,
            "vocab": {token: index for index, token in enumerate([*known, *SPARES])},
        },
    }
    settings = TokenizerSettings(max_tokens, spare_tokens=len(SPARES))
    return Tokenizer(json.dumps(definition, ensure_ascii=False, separators=(",", ":")), settings)


def has_english_word_pieces(tokenizer: Tokenizer) -> bool:
    """Is this a vocabulary like uncased BERT's, from which the bundled one is made?"""
    pieces = tokenizer.vocabulary
    return {UNKNOWN_TOKEN, "would", "##ing"} <= pieces.keys() and "The" not in pieces and len(pieces) < 33_000


def student_tokenizer(teacher: Tokenizer, texts: Iterable[str]) -> Tokenizer:
    """The teacher's own word pieces if they suit a small English model, else ones learnt from `texts`."""
    if has_english_word_pieces(teacher):
        pieces = teacher.vocabulary
        ordered = sorted(pieces, key=pieces.__getitem__)
        tokens = [t for t in ordered if WESTERN.fullmatch(t) and not re.fullmatch(r"\[\w+\]", t)]
    else:
        tokens = _learn_word_pieces(texts, LEARNT_PIECES)
    symbols = map(chr, range(0x2600, 0x1FB00))
    emoji = [symbol for symbol in symbols if EMOJI.match(symbol) and unicodedata.category(symbol) == "So"]
    return wordpiece_tokenizer([*tokens, *emoji])


def _learn_word_pieces(texts: Iterable[str], size: int) -> list[str]:
    learner = tokenizers.Tokenizer.from_str(wordpiece_tokenizer([]).definition)
    trainer = tokenizers.trainers.WordPieceTrainer(
        vocab_size=size, min_frequency=2, limit_alphabet=size // 7, show_progress=False
    )
    learner.train_from_iterator((unicodedata.normalize("NFKC", text) for text in texts), trainer)
    pieces = learner.get_vocab()
    # A letter seen only at the start of words must be able to continue one too, or it is set apart.
    return sorted(
        {*pieces, *(f"##{piece}" for piece in pieces if len(piece) == 1 and _joins(learner, piece))}
    )


def _joins(tokenizer: tokenizers.Tokenizer, character: str) -> bool:
    """Punctuation and Chinese characters always stand alone."""
    return (
        len(tokenizer.pre_tokenizer.pre_tokenize_str(tokenizer.normalizer.normalize_str(f"a{character}")))
        == 1
    )


def spell_out_emoji(text: str) -> str:
    """Replace each emoji by its name, since most teachers know the words and not the pictures."""
    return EMOJI.sub(lambda match: f" {unicodedata.name(match[0], '').lower()} ", text).strip()
