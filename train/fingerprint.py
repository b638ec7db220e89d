"""A short digest of a run's data and settings."""

import hashlib
from collections.abc import Iterable


def fingerprint(*parts: Iterable[object]) -> str:
    digest = hashlib.blake2b(digest_size=16)
    for part in parts:
        digest.update("\0".join(map(str, part)).encode(errors="replace"))
    return digest.hexdigest()
