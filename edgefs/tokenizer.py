"""Text to token ids, the same in training and on the device."""

import unicodedata
from array import array
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import tokenizers
from numpy.typing import NDArray

# A character that the vocabulary lacks is folded onto one of the tokens that start here. They are
# Yi syllables, which every WordPiece implementation passes through unchanged.
FIRST_SPARE = 0xA000
UNKNOWN_TOKEN = "[UNK]"
# Bounds the work on a huge text. English has about 5 characters a token.
MAX_CHARACTERS_A_TOKEN = 64
ID_BYTES = 4

Key = TypeVar("Key")
Value = TypeVar("Value")


@dataclass(frozen=True)
class TokenizerSettings:
    """The steps around the `tokenizer.json`."""

    max_tokens: int = 256
    spare_tokens: int = 0
    # Put around every text, such as a transformer's [CLS] and [SEP]; they count towards `max_tokens`.
    prefix_ids: tuple[int, ...] = ()
    suffix_ids: tuple[int, ...] = ()
    # True if no token depends on a neighbouring word, so that words can be tokenised one by one.
    word_by_word: bool = True


class _Memo(dict[Key, Value]):
    """Remembers `compute`. A hit costs one dict lookup, a third of `functools.lru_cache`'s time."""

    MAX_ENTRIES = 50_000
    MAX_KEY_LENGTH = 32

    def __init__(self, compute: Callable[[Key], Value]) -> None:
        self._compute = compute

    def __missing__(self, key: Key) -> Value:
        value = self._compute(key)
        if len(self) >= self.MAX_ENTRIES:
            self.clear()
        if not isinstance(key, str) or len(key) <= self.MAX_KEY_LENGTH:
            self[key] = value
        return value


class Tokenizer:
    """A Hugging Face `tokenizer.json`, with a length limit and no shared unknown token."""

    def __init__(self, definition: str, settings: TokenizerSettings) -> None:
        self.definition = definition
        self.settings = settings
        library = tokenizers.Tokenizer.from_str(definition)
        # tokenizers 1.0 encodes only once compiled; transformers still installs 0.x.
        self._library = library.compile() if hasattr(library, "compile") else library
        self._unknown_id = self._library.token_to_id(UNKNOWN_TOKEN)
        self._prefix = array("i", settings.prefix_ids).tobytes()
        self._suffix = array("i", settings.suffix_ids).tobytes()
        self._room = settings.max_tokens - len(settings.prefix_ids) - len(settings.suffix_ids)
        self._words = _Memo(self._encode_piece)
        self._folds = _Memo(self._fold)

    def __reduce__(self) -> tuple[type["Tokenizer"], tuple[str, TokenizerSettings]]:
        return Tokenizer, (self.definition, self.settings)

    @property
    def vocabulary(self) -> dict[str, int]:
        return dict(self._library.get_vocab())

    def encode(self, text: str) -> NDArray[np.int32]:
        """The ids that the model reads; none for a blank text."""
        return np.frombuffer(self.pack([text])[0][0], np.int32)

    def pack(self, texts: Iterable[str]) -> tuple[list[bytes], int]:
        """Each text's int32 ids as bytes, which join into a batch at no cost, and how many were cut."""
        room, word_ids = self._room, self._words.__getitem__
        max_bytes, max_characters = room * ID_BYTES, room * MAX_CHARACTERS_A_TOKEN
        word_by_word = self.settings.word_by_word
        packed, cut = [], 0
        for text in texts:
            head = text[:max_characters]
            if word_by_word:
                words = head.split(None, room + 1)
                rest = words.pop() if len(words) > room + 1 else ""
                ids = b"".join(map(word_ids, words))
                if rest and len(ids) <= max_bytes:  # Some words were invisible and gave no token.
                    ids += self._encode_piece(rest)
            else:
                ids = self._encode_piece(head.strip())
            if len(ids) > max_bytes or len(text) > max_characters:
                ids = ids[:max_bytes]
                cut += 1
            packed.append(ids)
        if self._prefix or self._suffix:
            packed = [ids and self._prefix + ids + self._suffix for ids in packed]
        return packed, cut

    def _encode_piece(self, piece: str) -> bytes:
        if not piece.isascii():
            # Half a surrogate pair, as a cut JSON string leaves, is no character: drop it.
            piece = unicodedata.normalize("NFKC", piece.encode(errors="ignore").decode())
            if self.settings.spare_tokens:
                piece = piece.translate(self._folds)
        return array("i", self._library_ids(piece)).tobytes()

    def _library_ids(self, text: str) -> list[int]:
        return list(self._library.encode(text, add_special_tokens=False).ids)

    def _fold(self, code_point: int) -> str:
        """Keep a character that can continue a word. Set any other apart, as itself or as a spare."""
        character = chr(code_point)
        if self._unknown_id not in self._library_ids(f"a{character}"):
            return character
        if self._unknown_id in self._library_ids(character):
            character = chr(FIRST_SPARE + code_point % self.settings.spare_tokens)
        return f" {character} "
