"""What holds for any file, wherever the reader's blocks happen to end."""

import csv
import io
import json
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edgefs.errors import EdgefsError
from edgefs.records import ReadOptions, read_records
from edgefs.records.json_values import json_members

quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)

block_sizes = st.integers(1, 40)
texts = st.text(st.sampled_from(',;\t|"\\\r\n {}[]aé😀') | st.characters(codec="utf-8"), max_size=12)
json_values = st.recursive(
    st.none() | st.integers() | st.floats(allow_nan=False) | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=5,
)
json_rows = st.lists(st.fixed_dictionaries({"extra": json_values, "text": texts}), max_size=4)
FRAGMENTS = [b"text", b"label", b'{"text":', b'"label":', b"__label__", b"\xff", b"\x1f\x8b", b"\0", b"null"]
damage = st.lists(
    st.sampled_from([*FRAGMENTS, *(bytes([byte]) for byte in b'{}[]",;\t\r\n 1a\\')]), max_size=25
)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("records")

    def read_content(name, content, block_size, labelled=False):
        (folder / name).write_bytes(content)
        with patch("edgefs.records.source.BLOCK_BYTES", block_size):
            return list(read_records(folder / name, ReadOptions(), labelled))

    return read_content


@quick
@given(json_rows, st.sampled_from(["\n", "\r\n"]), block_sizes)
def test_json_lines_come_back_with_their_numbers_and_spelling(read, rows, ending, block_size):
    lines = [json.dumps(row, ensure_ascii=False) for row in rows]
    records = read("a.jsonl", ending.join(lines).encode("utf-8-sig"), block_size)
    assert [record.fields for record in records] == rows
    assert [(record.line, record.json) for record in records] == list(enumerate(lines, 1))


@quick
@given(json_rows, st.sampled_from([None, 2]), block_sizes)
def test_an_arrays_items_come_back_on_one_line_each(read, rows, indent, block_size):
    records = read("a.json", json.dumps(rows, indent=indent).encode(), block_size)
    assert [record.fields for record in records] == rows
    assert [json.loads(record.json) for record in records] == rows
    assert not any("\n" in record.json for record in records)


@quick
@given(st.dictionaries(texts, json_values, max_size=4))
def test_members_are_spelt_as_in_their_object(row):
    assert json_members(json.dumps(row)) == {key: json.dumps(value) for key, value in row.items()}


@quick
@given(st.lists(texts, max_size=4), st.sampled_from(",;\t|"), block_sizes)
def test_a_tables_cells_come_back_exactly(read, cells, delimiter, block_size):
    rows = [[str(number), cell] for number, cell in enumerate(cells)]
    table = io.StringIO(newline="")
    csv.writer(table, delimiter=delimiter).writerows([["id", "text"], *rows])
    records = read("a.csv", table.getvalue().encode(), block_size)
    assert [list(record.fields.values()) for record in records] == rows


@pytest.mark.parametrize("name", ["a.jsonl", "a.json", "a.csv", "a.tsv", "a.txt"])
@quick
@given(st.sampled_from([b"", b"text,label\n"]), damage, block_sizes, st.booleans())
def test_any_bytes_give_records_or_an_error_that_names_the_file(
    read, name, start, parts, block_size, labelled
):
    try:
        records = read(name, start + b"".join(parts), block_size, labelled)
    except EdgefsError as error:
        assert name in str(error)
    else:
        assert all(isinstance(record.text, str) for record in records)
        assert not labelled or all(record.label is not None for record in records)
