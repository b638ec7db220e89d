"""The values of a JSON Lines or JSON file, each with its line and its own spelling."""

import json
import re
from collections.abc import Iterator
from typing import Any

from edgefs.records.columns import NoLabelError
from edgefs.records.source import BLOCK_BYTES, MAX_ROW_CHARACTERS, Source, count_line_ends

MAX_NESTING = 100
_TOO_DEEP = f"nested deeper than the limit of {MAX_NESTING} levels"
_BARE_EXAMPLE = (
    'a bare string; write an example as {"text": "...", "label": "..."}, '
    'and a class that has only a name as {"label": "..."}'
)

# The standard parser is the one that takes what exports really hold: integers of any size, pandas' NaN,
# and half an emoji where a text was cut.
_decode = json.JSONDecoder().raw_decode
_SPACE = re.compile(r"[ \t\r\n]*")
_BETWEEN_MEMBERS = re.compile(r"[ \t\r\n,:]*")
_LINE_BREAKS = re.compile(r"[\r\n][ \t\r\n]*")

Value = tuple[int, Any, str]


def json_lines(source: Source, labelled: bool) -> Iterator[Value]:
    if source.starts_with("["):  # An array, whatever the file's name says.
        yield from json_document(source, labelled)
        return
    for number, line in enumerate(source.lines(), 1):
        # Files joined with `cat` have a byte-order mark at each seam.
        if spelling := line.removeprefix("\ufeff").strip():
            try:
                value, end = _decode(spelling)
                if end < len(spelling):
                    raise json.JSONDecodeError("Extra data", spelling, end)
            except (ValueError, RecursionError) as error:
                raise source.error(number, _fault(error) + _other_format_hint(spelling)) from error
            if end > 2 * MAX_NESTING:
                _check_nesting(source, number, value)
            yield number, value, spelling


def json_document(source: Source, labelled: bool) -> Iterator[Value]:
    """The items of an array; or values one after another, as `jq` and many `.json` exports have them."""
    cursor = _Cursor(source)
    if not cursor.skip("["):
        while cursor.peek():
            yield cursor.value()
        return
    if not cursor.skip("]"):
        yield _as_object(source, cursor.value(), labelled)
        while cursor.skip(","):
            yield _as_object(source, cursor.value(), labelled)
        if not cursor.skip("]"):
            raise source.error(cursor.line, 'not valid JSON: expected "," or "]"; is the file cut short?')
    if cursor.peek():
        raise source.error(cursor.line, "not valid JSON: there is more after the array's end")


def json_members(spelling: str) -> dict[str, str]:
    """A valid object's keys, each with its value as it was spelt."""
    members, place = {}, _skip(_SPACE, spelling, 1)
    while spelling[place] != "}":
        key, place = _decode(spelling, place)
        start = _skip(_BETWEEN_MEMBERS, spelling, place)
        end = _decode(spelling, start)[1]
        members[key] = spelling[start:end]
        place = _skip(_BETWEEN_MEMBERS, spelling, end)
    return members


class _Cursor:
    """A place in a JSON text, of which only the value being read is in memory."""

    def __init__(self, source: Source) -> None:
        self.line = 1
        self._source = source
        self._blocks = source.blocks
        self._text, self._place = "", 0

    def peek(self) -> str:
        """The next character that is not a space; "" at the end."""
        while True:
            self._advance(_skip(_SPACE, self._text, self._place))
            if self._place < len(self._text) or not self._read_more():
                return self._text[self._place : self._place + 1]

    def skip(self, character: str) -> bool:
        found = self.peek() == character
        self._place += found
        return found

    def value(self) -> Value:
        self.peek()
        line = self.line
        while True:
            try:
                value, end = _decode(self._text, self._place)
                break
            except json.JSONDecodeError as error:
                # No token spans lines, so a fault that a line break follows is not for want of more text.
                if not _LINE_BREAKS.search(self._text, error.pos):
                    if len(self._text) - self._place > MAX_ROW_CHARACTERS:
                        raise self._source.too_long(line) from error
                    if self._read_more():
                        continue
                self._advance(error.pos)
                raise self._source.error(self.line, _fault(error)) from error
            except (ValueError, RecursionError) as error:
                raise self._source.error(line, _fault(error)) from error
        spelling = self._text[self._place : end]
        if len(spelling) > MAX_ROW_CHARACTERS:
            raise self._source.too_long(line)
        if len(spelling) > 2 * MAX_NESTING:
            _check_nesting(self._source, line, value)
        self._advance(end)
        return line, value, _LINE_BREAKS.sub("", spelling) if self.line > line else spelling

    def _advance(self, place: int) -> None:
        if place > self._place:
            self.line += count_line_ends(self._text[self._place : place])
            self._place = place

    def _read_more(self) -> bool:
        """A long value's text doubles each time, so that it is not parsed anew for every block."""
        parts, added = [self._text[self._place :]], 0
        for block in self._blocks:
            parts.append(block)
            added += len(block)
            if added >= len(parts[0]) or len(parts[0]) < BLOCK_BYTES:
                break
        if added:
            self._text, self._place = "".join(parts), 0
        return added > 0


def _as_object(source: Source, value: Value, labelled: bool) -> Value:
    """An array of queries may hold bare texts."""
    line, item, spelling = value
    if type(item) is not str:
        return value
    if labelled:
        raise source.error(line, _BARE_EXAMPLE, NoLabelError)
    return line, {"text": item}, f'{{"text": {spelling}}}'


def _skip(run: re.Pattern[str], text: str, place: int) -> int:
    match = run.match(text, place)
    return match.end() if match else place


def _fault(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        near = error.doc[error.pos : error.pos + 20].splitlines()
        where = f"at `{near[0]}`" if near and near[0] else "at its end"
        return f"not valid JSON: {error.msg.removesuffix(' at')} {where}"
    return _TOO_DEEP if isinstance(error, RecursionError) else "a number has too many digits to read"


def _other_format_hint(line: str) -> str:
    if line == "{":
        return ". JSON Lines has one whole object a line; for other JSON, pass --format json"
    return "" if line.startswith("{") else ". If this is not JSON Lines, pass --format"


def _check_nesting(source: Source, line: int, value: Any) -> None:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        containers = [item for item in level if isinstance(item, dict | list)]
        if not containers:
            return
        level = [item for held in containers for item in (held.values() if isinstance(held, dict) else held)]
    raise source.error(line, _TOO_DEEP)
