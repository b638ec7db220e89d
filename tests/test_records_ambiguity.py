"""Files that could be read in two ways are read rightly or refused, never guessed at."""

import pytest

from edgefs.datasets import read_labelled, read_support
from edgefs.errors import EdgefsError
from edgefs.records import ReadOptions, read_records

BY_NUMBER = {"text_column": "1", "label_column": "2"}


@pytest.fixture
def read(tmp_path):
    def read_content(name, content, labelled=False, **options):
        path, given = tmp_path / name, ReadOptions(**options)
        path.write_text(content, encoding="utf-8")
        if labelled:
            return [(record.text, record.label) for record in read_support(path, given)]
        return [record.text for record in read_records(path, given, labelled=False)]

    return read_content


@pytest.mark.parametrize(
    "header",
    [
        "Subject,Message body",
        "Subject,Customer message",
        "Title,Details",
        "title,Inhalt",
        "Comment,Description of problem",
    ],
)
def test_a_heading_does_not_beat_a_column_that_could_be_the_text(read, header):
    with pytest.raises(EdgefsError, match=r":1: more than one column could be the text.*--text-column"):
        read("a.csv", f"{header}\na,b\n")


@pytest.mark.parametrize(
    ("name", "content", "texts"),
    [
        ("a.csv", "title,category\na,x\n", ["a"]),
        ("a.csv", "id,title,label\n1,a,x\n", ["a"]),
        ("a.csv", ",Subject,createdAt\n0,a,x\n", ["a"]),
        ("a.csv", "message_id,message,label_text,Agent\n1,a,x,y\n", ["a"]),
        ("a.csv", "Export;;\n;;\nTicket #;Customer message;Queue\n1;a;x\n", ["a"]),
        ("a.csv", "Our queries\n\ntext\na\n", ["a"]),
        ("a.csv", ",Feedback\n0,a\n", ["a"]),
        ("a.csv", 'text,label\n"Hi,\nthanks",x\n', ["Hi,\nthanks"]),
        ("a.csv", 'id,text\n1,"Hi\nthanks, Bo"\n', ["Hi\nthanks, Bo"]),
        ("a.tsv", 'id\ttext\n1\t"a\nb"\n2\t"c\n\td"\n', ["a\nb", "c\n\td"]),
        ("a.jsonl", '{"text": "a", "entities": [{"text": "b"}]}', ["a"]),
        ("a.jsonl", '{"body": "a", "tags": ["b"]}', ["a"]),
    ],
)
def test_what_is_clear_is_read(read, name, content, texts):
    assert read(name, content) == texts


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "Customer said\nno box\nbroken\nFeedback\nlate\n", ":1: line 4 .*look like data"),
        ("a.csv", "Customer said\nno box\nHi, question\nlate\n", ":1: line 3 .*look like data"),
        ("a.csv", "no box\nbroken\ntext\nlate\n", ":1: line 3 .*look like data"),
        ("a.csv", "a,x\nb,y\ntext,label\nc,z\n", ":1: line 3 .*look like data"),
        ("a.csv", "no message\nlate\n", ':1: no "text"'),
        ("a.tsv", 'id\ttext\n1\t"Fast\n2\tbroken\n3\tit is 15"\n', ":2: a quote here closes on line 4"),
        ("a.tsv", 'text\tlabel\n"Fast\tx\nit is 15"\ty\n', ":2: a quote here closes on line 3"),
        ("a.csv", 'id,text\n1,"Fast\n2,broken\n3,it is 15"\n', ":2: a quote here closes on line 4"),
        ("a.json", '{"title": "March", "data": [{"text": "a"}]}', ':1: .*inside "data"'),
        ("a.jsonl", '{"query": "q", "page": {"hits": [{"body": "a"}]}}', ':1: .*inside "page.hits"'),
        ("a.csv", "Export;;\n;;\nNr;Frage;Art\n1;a;x\n", ':3: .*found "Nr", "Frage", "Art"'),
        ("a.csv", "Feedback;;\n;;\nNr;Frage;Art\n1;a;x\n", ':3: .*found "Nr", "Frage", "Art"'),
    ],
)
def test_what_is_ambiguous_is_refused(read, name, content, message):
    with pytest.raises(EdgefsError, match=name + message):
        read(name, content)


def test_naming_a_column_settles_it(read):
    assert read("a.json", '{"title": "a", "data": [{"text": "b"}]}', text_column="title") == ["a"]
    assert read("a.csv", "title,Art\na,x\n", True, label_column="Art") == [("a", "x")]


def test_columns_by_number_do_not_make_a_header_an_example(read):
    assert read("a.csv", "text,label\na,x\n", True, **BY_NUMBER) == [("a", "x")]
    with pytest.raises(EdgefsError, match=":1: this row could be a header"):
        read("a.csv", "Frage,label\na,x\n", True, **BY_NUMBER)


def test_whole_numbers_are_integers_however_they_are_written(read):
    assert read("a.csv", "text,label\na,1.0\nb,1\nc,0.0\n", True) == [("a", 1), ("b", 1), ("c", 0)]


def test_spellings_of_a_label_are_one_class(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("text,label\na,1.0\nb,1\nc,\uff36\uff29\uff30\nd,vip\ne,1.5\n", encoding="utf-8")
    assert len(read_labelled([path], ReadOptions()).labels) == 3


def test_an_array_of_names_is_told_how_to_declare_classes(read):
    with pytest.raises(EdgefsError, match=r':1: a bare string.*\{"label": "..."\}'):
        read("a.json", '["billing", "login"]', True)
