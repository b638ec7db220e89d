"""fastText word vectors: read from a `.vec` or a `.bin`, or learnt from texts."""

import gzip
import struct
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import fasttext
import numpy as np
from numpy.typing import NDArray

from edgefs.errors import EdgefsError

WordVectors = dict[str, NDArray[np.float32]]
# Given a word of a file and its rank there, the spelling under which to keep it, or None.
Chooser = Callable[[str, int], str | None]

LEARNT_WIDTH = 100
# Skip-gram needs about this many word updates, so a small text is read more often than the usual 5 times.
UPDATES, MIN_EPOCHS, MAX_EPOCHS = 2_000_000, 5, 100
MAX_BUCKETS = 2_000_000
# Of a .bin's first bytes: the magic number, the width, the kind of model, and its words and labels.
BIN_HEADER = struct.Struct("<i4xi24xi28xii")
BIN_MAGIC, SUPERVISED = 793712314, 3


def read_vec(path: Path, choose: Chooser) -> WordVectors:
    """Stream a `.vec`, plain or gzip, parsing only the chosen words. The first of one spelling wins."""
    vectors: WordVectors = {}
    for number, word, numbers, width in _vec_lines(path):
        spelling = choose(word, number)
        if spelling and spelling not in vectors:
            vectors[spelling] = _vector(numbers, width, f"{path}:{number}")
    return vectors


def read_bin(path: Path, choose: Chooser, others: Iterable[str]) -> WordVectors:
    """The chosen words of a `.bin`, and `others`, which it builds from their character n-grams."""
    if not _is_whole_bin(path):
        raise EdgefsError(f"{path}: not a fastText .bin, or cut short")
    return _model_vectors(fasttext.load_model(str(path)), choose, others)


def learn_vectors(lines: Sequence[str], choose: Chooser, others: Iterable[str]) -> WordVectors:
    """Skip-gram on lines of words, on one thread so that the same texts always give the same vectors."""
    words = " ".join(lines).split()
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder, "corpus.txt")
        corpus.write_text("\n".join(lines) + "\n", encoding="utf-8")
        model = fasttext.train_unsupervised(
            str(corpus),
            dim=LEARNT_WIDTH,
            epoch=int(np.clip(UPDATES // len(words), MIN_EPOCHS, MAX_EPOCHS)),
            minCount=1,
            bucket=min(50 * len(set(words)), MAX_BUCKETS),
            # The default, made for billions of words, would skip most of a small text's.
            t=max(1e-4, 100 / len(words)),
            thread=1,
            verbose=0,
        )
    return _model_vectors(model, choose, others)


def _is_whole_bin(path: Path) -> bool:
    """Is the last matrix's shape where it should be? The library reads past the end of a cut file."""
    with path.open("rb") as file:
        magic, width, kind, words, labels = BIN_HEADER.unpack(
            file.read(BIN_HEADER.size).ljust(BIN_HEADER.size)
        )
        rows = labels if kind == SUPERVISED else words
        shape = struct.pack("<qq", rows, width)
        place = path.stat().st_size - 4 * rows * width - len(shape)
        if magic != BIN_MAGIC or place < 0:
            return False
        file.seek(place)
        return file.read(len(shape)) == shape


def _model_vectors(model: Any, choose: Chooser, others: Iterable[str]) -> WordVectors:
    vectors: WordVectors = {}
    for rank, word in enumerate(model.get_words(on_unicode_error="replace")):
        spelling = choose(word, rank)
        if spelling and spelling not in vectors:
            vectors[spelling] = model.get_word_vector(word)
    return vectors | {word: model.get_word_vector(word) for word in others if word not in vectors}


def _vec_lines(path: Path) -> Iterator[tuple[int, str, bytes, int]]:
    """Each line's number, its word, its numbers unparsed, and how many there should be."""
    count, width, words = None, None, 0
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            for number, line in enumerate(file, 1):
                # As bytes, since only ASCII spaces part fields: a no-break space is a word in wiki.en.vec.
                fields = line.removeprefix(b"\xef\xbb\xbf").split(None, 1)
                if not fields:
                    continue
                if width is None:
                    count, width = _header(fields, f"{path}:{number}")
                    continue
                words += 1
                yield number, fields[0].decode(errors="replace"), b"".join(fields[1:]), width
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise EdgefsError(f"{path}: not a whole gzip file ({error})") from error
    if count is None:
        raise EdgefsError(f"{path}: is empty")
    if words != count:
        raise EdgefsError(f"{path}: holds {words:,} words, and its first line promises {count:,}")


def _header(fields: list[bytes], place: str) -> tuple[int, int]:
    if len(fields) != 2 or not all(field.strip().isdigit() and int(field) for field in fields):
        raise EdgefsError(f'{place}: a .vec begins with its number of words and their width, as "2000 300"')
    return int(fields[0]), int(fields[1])


def _vector(numbers: bytes, width: int, place: str) -> NDArray[np.float32]:
    try:
        vector = np.array(numbers.split(), np.float32)
    except ValueError as error:
        raise EdgefsError(f"{place}: expected a word and {width} numbers ({error})") from error
    if len(vector) != width or not np.isfinite(vector).all():
        found = np.isfinite(vector).sum()
        raise EdgefsError(f"{place}: expected a word and {width} finite numbers, and found {found}")
    return vector
