"""The reader on files as people save them."""

import gzip
import json
import os
from pathlib import Path

import pytest

from edgefs.datasets import read_labelled, read_support, read_texts
from edgefs.errors import EdgefsError
from edgefs.records import FileFormat, ReadOptions, read_records
from edgefs.records.json_values import MAX_NESTING
from edgefs.records.source import MAX_ROW_CHARACTERS
from edgefs.support_set import MAX_CLASSES

CLEAN = [("où, est", "delivery"), ("money back", "refund")]
JSON_ROWS = ['{"text": "où, est", "label": "delivery"}', '{"text": "money back", "label": "refund"}']
CSV_ROWS = '"où, est",delivery\nmoney back,refund\n'
SUPPORT_FILES = [
    ("a.jsonl", "\n".join(JSON_ROWS) + "\n"),
    ("a.jsonl", "\n\ufeff".join(JSON_ROWS)),
    ("a.jsonl", f"[{','.join(JSON_ROWS)}]"),
    (
        "a.jsonl",
        '{"Utterance": "où, est", "INTENT": "delivery "}\n{"utterance": "money back", "intent": "refund"}',
    ),
    ("no-suffix", "\n".join(JSON_ROWS)),
    ("a.json", "\n".join(JSON_ROWS)),
    ("a.json", json.dumps(list(map(json.loads, JSON_ROWS)), indent=2)),
    ("a.csv", f"text,label\n{CSV_ROWS}"),
    ("A.CSV", f" Sentence ,Label Name\n,\n{CSV_ROWS},\n"),
    ("a.csv", f"Our examples\nMarch, 2024\n\ntext,label\n{CSV_ROWS}"),
    ("a.csv", "sep=;\ntext;label\noù, est;delivery\nmoney back;refund\n"),
    ("a.csv", 'label, text\ndelivery, "où, est"\nrefund, money back\n'),
    ("a.csv", 'text,label,,\n"où, est",delivery,,\ntext,label,,\nmoney back,refund\n'),
    ("a.csv", 'text,title,category,label\n"où, est",a,b,delivery\nmoney back,c,d,refund\n'),
    ("a.tsv", "label\ttext\ndelivery\toù, est\nrefund\tmoney back\n"),
    ("a.txt", "__label__delivery où, est\nmoney back __label__refund\n"),
    ("a.train", "__label__delivery\toù, est\n__label__refund money back\n"),
]
WAYS_OF_SAVING = {
    "plain": str.encode,
    "bom": lambda content: content.encode("utf-8-sig"),
    "crlf": lambda content: content.replace("\n", "\r\n").encode(),
    "cr": lambda content: content.replace("\n", "\r").encode(),
    "empty rows": lambda content: ("\n" + content.replace("\n", "\n \n")).encode(),
    "no final newline": lambda content: content.rstrip("\n").encode(),
    "gzip": lambda content: gzip.compress(content.encode()),
}


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def examples(path, **options):
    return [(record.text, record.label) for record in read_support(path, ReadOptions(**options))]


def queries(path, **options):
    return list(read_records(path, ReadOptions(**options), labelled=False))


@pytest.mark.parametrize("way", WAYS_OF_SAVING)
def test_every_format_gives_the_clean_result_however_it_was_saved(saved, way):
    for name, content in SUPPORT_FILES:
        path = saved(name + ".gz" * (way == "gzip"), WAYS_OF_SAVING[way](content))
        assert examples(path) == CLEAN, content


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", f"{JSON_ROWS[0]}\n\n{{oops\n", r"a.jsonl:3: not valid JSON"),
        ("a.jsonl", f"{JSON_ROWS[0]} {JSON_ROWS[1]}\n", r":1: not valid JSON: Extra data"),
        ("a.jsonl", '{\n"text": "a"}', r":1: .*--format json"),
        ("a.jsonl", "7", r":1: expected an object"),
        ("a.jsonl", '{"text": "a", "label": null}', r":1: the label is null"),
        ("a.jsonl", '{"text": "a", "label": NaN}', r":1: the label is null"),
        ("a.jsonl", '{"text": "a", "labels": ["x", "y"]}', r":1: the label is a list"),
        ("a.jsonl", '{"text": 5, "label": "x"}', r":1: the text is a number"),
        ("a.jsonl", '{"texte": "a", "label": "x"}', r':1: no "text".*"texte".*--text-column'),
        ("a.jsonl", f'{JSON_ROWS[0]}\n{{"text": "a", "topic": "x"}}', r':2: no "label".*--label-column$'),
        ("a.jsonl", '{"text": "a"}', r":1: .*swapped"),
        ("a.jsonl", '{"id": %s}' % ("9" * 5000), r":1: .*too many digits"),
        ("a.jsonl", "\n", r"a.jsonl: no examples"),
        ("a.json", f"[\n{JSON_ROWS[0]},\n{JSON_ROWS[1]}", r":3: .*cut short"),
        ("a.json", f'[\n{JSON_ROWS[0]},\n{{"text":\noops}}\n]', r":4: not valid JSON"),
        ("a.json", f"[{JSON_ROWS[0]}]\n[]", r":2: .*after the array"),
        ("a.csv", "sentence,utterance,label\na,b,c\n", r':1: .*"sentence", "utterance".*--text-column'),
        ("a.csv", "text,intent,category\na,b,c\n", r":1: .*--label-column"),
        ("a.csv", "Title\nid,text\n1,a\n", r":2: .*swapped"),
        ("a.csv", 'text,label\n"two\nlines",x\na,\n', r":4: the label is empty"),
        ("a.csv", "text,label\nwell, no,x\n", r":2: .*2 columns and this row has 3"),
        ("a.csv", 'text,label\na,x\n"open,x\nb,y\n', r":3: a quote"),
        ("a.csv", "text,label\n", r"no examples"),
        ("a.csv", "text,label\na,x\ncafé,y\n".encode("cp1252"), r":3: not utf-8.*--encoding"),
        ("a.csv", "text,label\n".encode("utf-16"), r":1: not utf-8.*--encoding"),
        ("a.csv", "text,label\n".encode("utf-16-le"), r":1: not utf-8.*--encoding"),
        ("a.txt", "just a query\n", r":1: no label.*swapped"),
        ("a.txt", "__label__x __label__y text\n", r":1: a list of 2 labels"),
        ("a.jsonl.gz", gzip.compress(JSON_ROWS[0].encode(), mtime=0)[:-9], r"cut short or damaged"),
        ("a.xlsx", b"PK", r"save the sheet as CSV"),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_a_bad_support_set_gets_its_cause_and_line(saved, name, content, message):
    with pytest.raises(EdgefsError, match=message):
        examples(saved(name, content))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_named_encoding_is_read(saved, encoding):
    assert examples(saved("a.csv", f"text,label\n{CSV_ROWS}".encode(encoding)), encoding=encoding) == CLEAN


@pytest.mark.parametrize("encoding", ["klingon", "hex"])
def test_an_unknown_encoding_is_refused(saved, encoding):
    with pytest.raises(EdgefsError, match="unknown --encoding"):
        examples(saved("a.csv", "text,label\n"), encoding=encoding)


def test_columns_are_chosen_by_name_or_by_number(saved):
    assert (
        examples(saved("a.csv", f"Frage,subject\n{CSV_ROWS}"), text_column="frage", label_column="Subject")
        == CLEAN
    )
    assert examples(saved("a.csv", f"body,subject\n{CSV_ROWS}"), label_column="subject") == CLEAN
    assert (
        examples(saved("a.dat", CSV_ROWS), format=FileFormat.CSV, text_column="1", label_column="2") == CLEAN
    )
    with pytest.raises(EdgefsError, match='no "typo"'):
        examples(saved("a.csv", f"text,label\n{CSV_ROWS}"), text_column="typo")


@pytest.mark.parametrize(
    ("labels", "expected"),
    [(["7", "-1", "0"], [7, -1, 0]), (["7", "007"], ["7", "007"]), (["7", "x"], ["7", "x"])],
)
def test_a_tables_labels_are_integers_if_all_can_be(saved, labels, expected):
    path = saved("a.csv", "text,label\n" + "".join(f"a,{label}\n" for label in labels))
    assert [label for _, label in examples(path)] == expected


def test_json_labels_keep_their_type(saved):
    path = saved("a.jsonl", '{"text": "a", "label": "7"}\n{"text": "b", "label": 0}\n{"label": "by name"}')
    assert examples(path) == [("a", "7"), ("b", 0), ("", "by name")]


def test_labels_that_differ_in_case_or_accents_are_one_class(saved):
    path = saved("a.csv", "text,label\na,Café\nb, cafe\u0301 \nc,CAFÉ\n")
    assert len(read_labelled([path], ReadOptions()).labels) == 1


def test_plain_text_is_plain_whatever_it_looks_like(saved):
    lines = ['{"text": "a"}', "text,label", "__label__x b", "[1]", '"open']
    assert read_texts(saved("a.txt", "\n".join(lines)), ReadOptions()) == lines


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.json", '["a", "b"]', ["a", "b"]),
        ("a.jsonl", '{"text": null}\n{"text": NaN}\n{"text": "cut \\ud83d"}', ["", "", "cut \ud83d"]),
        ("a.jsonl", '{"text": "a", "label": ["x"]}\n{"text": "b"}', ["a", "b"]),
        ("a.csv", "text\nquestion,well\nb\n", ["question,well", "b"]),
        ("a.csv", "Feedback\nid;message\n1;a\n", ["a"]),
        ("a.csv", "Feedback, March\nid,text\n1,a\n", ["a"]),
        ("a.csv", "Feedback\na\nb\n", ["a", "b"]),
        ("a.csv", 'id,text\n1,"two\r\nlines"\n2,\n', ["two\r\nlines", ""]),
        ("a.tsv", 'id\ttext\n1\t"Yes" he said\n2\t"a ""b"""\n', ['"Yes" he said', 'a "b"']),
    ],
)
def test_queries_as_they_come(saved, name, content, texts):
    assert [query.text for query in queries(saved(name, content))] == texts


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("a.csv", "id,Frage,Art\n1,wie,question\n2,wo,other\n", 1),
        ("a.jsonl", '{"text": "a"}\n{"title": "b"}', 2),
    ],
)
def test_nothing_else_is_taken_for_a_missing_text_column(saved, name, content, line):
    with pytest.raises(EdgefsError, match=f':{line}: no "text"'):
        queries(saved(name, content))


def test_unnamed_and_repeated_columns_are_kept(saved):
    (query,) = queries(saved("a.csv", ",text,note,note,,\n0,a,b,c,d,\n"))
    assert query.fields == {"column_1": "0", "text": "a", "note": "b", "note_4": "c", "column_5": "d"}


@pytest.mark.parametrize(
    ("name", "frame"),
    [
        ("a.txt", "\n%s"),
        ("a.jsonl", '\n{"text": "%s"}'),
        ("a.json", '[\n{"text": "%s"}]'),
        ("a.csv", "text\n%s"),
    ],
)
def test_a_long_row_is_read_up_to_the_limit(saved, name, frame):
    assert len(queries(saved(name, frame % ("a" * 10**6)))[0].text) == 10**6
    with pytest.raises(EdgefsError, match=r":2: .*limit"):
        queries(saved(name, frame % ("a" * (MAX_ROW_CHARACTERS + 1))))


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
def test_nesting_is_limited(saved, name):
    def nested(levels):
        return saved(name, '{"text": "a", "x": ' + "[" * (levels - 1) + "]" * (levels - 1) + "}")

    assert len(queries(nested(MAX_NESTING))) == 1
    for levels in (MAX_NESTING + 1, 100_000):
        with pytest.raises(EdgefsError, match=":1: nested deeper"):
            queries(nested(levels))


def test_classes_are_limited_before_the_rest_is_read(saved):
    rows = "".join(f"a,{number}\n" for number in range(MAX_CLASSES + 1))
    with pytest.raises(EdgefsError, match=f":{MAX_CLASSES + 2}: over the limit"):
        examples(saved("a.csv", f'text,label\n{rows}"never closed'))


@pytest.mark.skipif(not Path("/dev/fd").is_dir(), reason="names a pipe")
def test_the_reader_pauses_before_it_waits_for_a_pipe():
    reading, writing = os.pipe()
    os.write(writing, b'{"text": "a"}\n{"text": "b"}\n{"text"')
    events = []

    def on_pause(may_wait):
        events.append(may_wait)
        os.write(writing, b': "c"}\n')
        os.close(writing)

    for record in read_records(Path(f"/dev/fd/{reading}"), ReadOptions(), False, on_pause):
        events.append(record.text)
    os.close(reading)
    assert events == ["a", "b", True, "c"]
