"""A BiLSTM that reads whole words, with fastText vectors as its table: TART's encoder as published."""

import json
import unicodedata
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np
import tokenizers
import torch

from edgefs.errors import EdgefsError
from edgefs.model import Model
from edgefs.tokenizer import UNKNOWN_TOKEN, Tokenizer, TokenizerSettings
from edgefs.train.bilstm import BiLstmEncoder, BiLstmSettings
from edgefs.train.vocabulary import wordpiece_tokenizer
from edgefs.train.word_vectors import WordVectors, learn_vectors, read_bin, read_vec

LEARN = "fasttext"
# The words of a file's first lines are kept even if the texts lack them, since later classes are new.
COMMON_WORDS = 40_000
MAX_TOKENS = 500
UNITS = 128


def word_vectors(source: str, texts: Sequence[str]) -> WordVectors:
    """The vectors of the words of `texts` and of common words, from a file or, given `LEARN`, learnt."""
    library = tokenizers.Tokenizer.from_str(_definition([]))

    @cache
    def words(piece: str) -> list[str]:
        plain = unicodedata.normalize("NFKC", piece.encode(errors="ignore").decode())
        return [
            word
            for word, _ in library.pre_tokenizer.pre_tokenize_str(library.normalizer.normalize_str(plain))
        ]

    lines = [" ".join(word for piece in text.split() for word in words(piece)) for text in texts]
    needed = dict.fromkeys(word for line in lines for word in line.split())

    def choose(word: str, rank: int) -> str | None:
        spelling = unicodedata.normalize("NFKC", word).lower()
        return (
            spelling if spelling in needed or (rank <= COMMON_WORDS and words(word) == [spelling]) else None
        )

    if not needed:
        raise EdgefsError("the texts hold no words")
    if source == LEARN:
        common = sorted(
            token for token in Model.load().tokenizer.vocabulary if token.isascii() and token.isalnum()
        )
        vectors = learn_vectors(lines, choose, common)
    elif Path(source).suffix.lower() == ".bin":
        vectors = read_bin(Path(source), choose, needed)
    else:
        vectors = read_vec(Path(source), choose)
    vectors = {word: vector for word, vector in vectors.items() if vector.any()}
    if needed.keys().isdisjoint(vectors):
        raise EdgefsError(f"{source}: has a vector for none of the texts' words")
    return vectors


def word_encoder(vectors: WordVectors, pooling: Literal["words", "states"]) -> BiLstmEncoder:
    """A word with no vector reads as zero, as in TART's code."""
    rows = np.stack(list(vectors.values()))
    tokenizer = Tokenizer(_definition(list(vectors)), TokenizerSettings(MAX_TOKENS))
    encoder = BiLstmEncoder(tokenizer, BiLstmSettings(len(rows) + 1, rows.shape[1], UNITS, pooling, heads=1))
    with torch.no_grad():
        encoder.table.weight.copy_(torch.from_numpy(np.pad(rows, [(1, 0), (0, 0)])))
    return encoder


def _definition(words: list[str]) -> str:
    """WordPiece with no pieces matches whole words. Accents stay, as they do in fastText's files."""
    definition = json.loads(wordpiece_tokenizer([]).definition)
    definition["normalizer"]["normalizers"][-1]["strip_accents"] = False
    definition["model"]["vocab"] = {word: index for index, word in enumerate([UNKNOWN_TOKEN, *words])}
    return json.dumps(definition, ensure_ascii=False, separators=(",", ":"))
