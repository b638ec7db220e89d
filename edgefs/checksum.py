"""A CRC-32 at the end of an ONNX file. Without one, a flipped bit in the weights only changes answers."""

import zlib
from pathlib import Path

from edgefs.errors import EdgefsError
from edgefs.protobuf import Bytes, metadata_entry

CHECKSUM_KEY = "edgefs.crc32"
_DIGITS = 8
_ENTRY_START = metadata_entry(CHECKSUM_KEY, "0" * _DIGITS)[:-_DIGITS]
_ENTRY_BYTES = len(_ENTRY_START) + _DIGITS


def with_checksum(content: bytes) -> bytes:
    return content + _entry(content)


def verify_checksum(content: bytes, source: str | Path) -> bool:
    """Whether `content` ends with a checksum. A wrong one is an error."""
    if content[-_ENTRY_BYTES:-_DIGITS] != _ENTRY_START:
        return False
    if content[-_ENTRY_BYTES:] != _entry(memoryview(content)[:-_ENTRY_BYTES]):
        raise EdgefsError(f"{source}: damaged, or changed by another tool (its checksum does not match)")
    return True


def _entry(content: Bytes) -> bytes:
    return metadata_entry(CHECKSUM_KEY, f"{zlib.crc32(content):08x}")
