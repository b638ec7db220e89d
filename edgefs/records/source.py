"""A file, a gzip file or standard input as text, a block at a time."""

import codecs
import gzip
import io
import os
import select
import stat
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path

from edgefs.errors import EdgefsError
from edgefs.records.options import STDIN, STDIN_DESCRIPTOR

MAX_ROW_CHARACTERS = 10_000_000
BLOCK_BYTES = 1 << 16
# With `on_pause`, this bounds what a caller holds, however long the rows are.
PAUSE_BYTES = 1 << 20
GZIP_MAGIC = b"\x1f\x8b"

# Called between blocks, with True if the next read may have to wait for its writer.
OnPause = Callable[[bool], None]


def source_name(path: Path) -> str:
    return "<stdin>" if path == STDIN else str(path)


class Source:
    """Iterate once over `blocks` or `lines()`."""

    def __init__(self, path: Path, encoding: str, on_pause: OnPause | None = None) -> None:
        self.name = source_name(path)
        self._path = path
        self._encoding = encoding
        self._on_pause = on_pause
        self.blocks = self._text_blocks()

    def error(self, line: int, message: str, kind: type[EdgefsError] = EdgefsError) -> EdgefsError:
        return kind(f"{self.name}:{line}: {message}")

    def too_long(self, line: int) -> EdgefsError:
        return self.error(line, f"this row is over the limit of {MAX_ROW_CHARACTERS:,} characters")

    def lines(self) -> Iterator[str]:
        """With their endings, which may be LF, CRLF or CR."""
        return chain.from_iterable(self._line_blocks())

    def starts_with(self, start: str) -> bool:
        """Looks at the first block, and leaves it to be read."""
        first = list(islice(self.blocks, 1))
        self.blocks = chain(first, self.blocks)
        return "".join(first).lstrip().startswith(start)

    def _text_blocks(self) -> Iterator[str]:
        """Text as it arrives. No block is empty, or ends inside a CRLF."""
        decoder = io.IncrementalNewlineDecoder(self._decoder(), translate=False)
        line, at_start = 1, True
        for content in chain(self._byte_blocks(), [b""]):
            try:
                block = decoder.decode(content, final=not content)
            except UnicodeDecodeError as error:
                before = error.object[: error.start].decode(self._encoding, "replace")
                raise self._wrong_encoding(line + count_line_ends(before)) from error
            except UnicodeError as error:  # UTF-16 with no byte-order mark.
                raise self._wrong_encoding(line) from error
            if at_start and block:
                if "\0" in block[:2]:  # UTF-16 and UTF-32 can pass for UTF-8.
                    raise self._wrong_encoding(line)
                block, at_start = block.removeprefix("\ufeff"), False
            if block:
                line += count_line_ends(block)
                yield block

    def _line_blocks(self) -> Iterator[list[str]]:
        line, unfinished = 1, ""
        for block in self.blocks:
            lines = io.StringIO(block, newline="").readlines()
            lines[0] = unfinished + lines[0]
            if len(lines[0]) > MAX_ROW_CHARACTERS:
                raise self.too_long(line)
            unfinished = "" if block.endswith(("\n", "\r")) else lines.pop()
            line += len(lines)
            yield lines
        if unfinished:
            yield [unfinished]

    def _byte_blocks(self) -> Iterator[bytes]:
        with ExitStack() as stack:
            file = stack.enter_context(self._open())
            is_gzip = file.peek(2).startswith(GZIP_MAGIC)
            stream = stack.enter_context(gzip.GzipFile(fileobj=file)) if is_gzip else file
            is_live, since_pause = not stat.S_ISREG(os.fstat(file.fileno()).st_mode), 0
            while content := self._read(stream):
                yield content
                since_pause += len(content)
                may_wait = is_live and not _has_input(file)
                if self._on_pause and (may_wait or since_pause >= PAUSE_BYTES):
                    self._on_pause(may_wait)
                    since_pause = 0

    def _open(self) -> io.BufferedReader:
        if self._path == STDIN:
            return open(STDIN_DESCRIPTOR, "rb", closefd=False)
        return self._path.open("rb")

    def _read(self, stream: io.BufferedIOBase) -> bytes:
        try:
            return stream.read1(BLOCK_BYTES)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise EdgefsError(f"{self.name}: this gzip file is cut short or damaged") from error

    def _decoder(self) -> codecs.IncrementalDecoder:
        try:
            "".encode(self._encoding)  # Also refuses the codecs that are not for text, such as hex.
        except (LookupError, UnicodeError) as error:
            raise EdgefsError(f'unknown --encoding "{self._encoding}"; try cp1252 or utf-16') from error
        return codecs.getincrementaldecoder(self._encoding)()

    def _wrong_encoding(self, line: int) -> EdgefsError:
        return self.error(
            line,
            f"not {self._encoding} text. Name the file's encoding, as in --encoding cp1252 (Excel's CSV) "
            "or --encoding utf-16 (Windows' Unicode), or save it as UTF-8",
        )


def count_line_ends(text: str) -> int:
    return text.count("\n") + (text.count("\r") - text.count("\r\n") if "\r" in text else 0)


def _has_input(pipe: io.BufferedReader) -> bool:
    """Windows cannot poll a pipe, so there every read counts as one that may wait."""
    return sys.platform != "win32" and bool(select.select([pipe], [], [], 0)[0])
