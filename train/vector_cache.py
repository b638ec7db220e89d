"""Teacher vectors on disk, so that no text goes through a teacher twice."""

import hashlib
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tqdm import tqdm

# Texts between two commits: what an interrupted pass loses at most.
CHUNK = 4096


def cached_vectors(
    path: Path,
    teacher: str,
    texts: Sequence[str],
    width: int,
    encode: Callable[[list[str]], NDArray[np.float32]],
) -> NDArray[np.float16]:
    """Return (texts, width) vectors, calling `encode` only for the texts that `path` lacks.

    Rows are keyed by a hash of the teacher's name and the text, so the file holds no text.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    keys = [hashlib.blake2b(f"{teacher}\0{text}".encode(), digest_size=16).digest() for text in texts]
    vectors = np.empty((len(texts), width), np.float16)
    with closing(sqlite3.connect(path, timeout=120)) as database:
        database.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
        missing = []
        for row, key in enumerate(keys):
            found = database.execute("SELECT vector FROM vectors WHERE key = ?", (key,)).fetchone()
            if found:
                vectors[row] = np.frombuffer(found[0], np.float16)
            else:
                missing.append(row)
        missing.sort(key=lambda row: len(texts[row]))
        with tqdm(total=len(missing), desc="teacher", unit="text", disable=None) as progress:
            for start in range(0, len(missing), CHUNK):
                rows = missing[start : start + CHUNK]
                vectors[rows] = encode([texts[row] for row in rows])
                with database:
                    database.executemany(
                        "INSERT OR REPLACE INTO vectors VALUES (?, ?)",
                        ((keys[row], vectors[row].tobytes()) for row in rows),
                    )
                progress.update(len(rows))
    return vectors
