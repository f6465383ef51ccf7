"""Files as people save them give the same data, or a message that names the cause."""

import csv
import io
import json

import datasets
import pytest
from builders import HARD, facts, write_jsonl
from hypothesis import given
from hypothesis import strategies as st

from triple_extraction import Columns, DataError, load_triples
from triple_extraction.data.files import table_records

ROWS = [
    ["text", "subject", "relation", "object"],
    ['Ada, "the countess", left Köln; 007 stayed.', "Ada", "left", "Köln"],
    ["It rained.\nAll day.", "", "", ""],
    ['Ada, "the countess", left Köln; 007 stayed.', "007", "in", "Köln"],
    ["NA is null", "NA", "is", "null"],
]
EXPECTED = [
    (ROWS[1][0], [("007", "in", "Köln"), ("Ada", "left", "Köln")]),
    (ROWS[2][0], []),
    (ROWS[4][0], [("NA", "is", "null")]),
]
RECORDS = [{"text": text, "triple_list": found} for text, found in EXPECTED]
LINES = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in RECORDS)


def table(rows=ROWS, **dialect):
    written = io.StringIO()
    csv.writer(written, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return written.getvalue()


def contents(source, **options):
    return [(row["text"], facts(row["triples"])) for row in load_triples(source, **options)]


SAVED = {
    "plain.csv": table(),
    "excel.csv": "\ufeff" + table(lineterminator="\r\n", delimiter=";"),
    "tabs.tsv": table(delimiter="\t"),
    "tabs.txt": table(delimiter="\t", quoting=csv.QUOTE_ALL),
    "title.csv": "[draft] My text, subject and more,,,\n\n" + table() + ",,,\n\n",
    "header.csv": table([[" Text", "SUBJECT ", "Relation", "Object"], *ROWS[1:]]),
    "extra.csv": table([[n or "", *row[::-1], n or "id", ""] for n, row in enumerate(ROWS)]),
    "joined.csv": table(ROWS[:3]) + table([ROWS[0], *ROWS[3:]]),
    "lines.jsonl": LINES,
    "windows.jsonl": "\ufeff\r\n" + LINES.replace("\n", "\r\n\r\n"),
    "array.json": json.dumps(RECORDS),
    "indented.txt": json.dumps(RECORDS, indent=2),
    "objects.json": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
}


@pytest.mark.parametrize("name", SAVED)
def test_the_way_of_saving_changes_nothing(tmp_path, name):
    (tmp_path / name).write_bytes(SAVED[name].encode())
    assert contents(tmp_path / name) == EXPECTED


@given(
    st.lists(st.tuples(*[st.text('ab,;\t"\n\r |', max_size=6).map("x{}".format)] * 2), max_size=4),
    st.sampled_from(",;\t|"),
)
def test_any_cells_survive_any_delimiter(rows, delimiter):
    lines = io.StringIO(table([("a", "b"), *rows], delimiter=delimiter, lineterminator="\r\n"), newline="")
    assert [tuple(record.values()) for _, record in table_records(lines, "f", ["a", "b"])] == rows


BROKEN = {
    "cut.jsonl": (LINES[:-9].encode(), "line 3: invalid JSON"),
    "comma.json": (b'[\n{"text": "a", "triples": []},\n]', "line 3: invalid JSON"),
    "record.json": (json.dumps([RECORDS[0], {"triple_list": []}]).encode(), "record 2: the field 'text' is missing"),
    "pair.jsonl": (
        b'\n{"text": "a", "triples": [["a", "b"]]}',
        "line 2: .* is not a subject, a relation and an object",
    ),
    "twice.jsonl": (b'{"text": "a", "triples": [], "triples": []}', "line 1: the field 'triples' occurs twice"),
    "unknown.jsonl": (b'{"text": "a", "label": 1}', "line 1: no known layout has the fields text, label"),
    "moved.jsonl": (
        json.dumps(HARD[0] | {"text": "So " + HARD[0]["text"]}).encode(),
        "line 1: the text from 0 to 3 is 'So '",
    ),
    "latin.csv": (table().encode("cp1252"), "line 2: this is not UTF-8"),
    "utf16.csv": (table().encode("utf-16"), "line 1: this is not UTF-8"),
    "header.csv": (b"text,head,relation,tail\n", "line 1: no column is named object, subject"),
    "columns.csv": (b"text,subject,relation,object,Text\n", "line 1: the column 'text' occurs twice"),
    "unquoted.csv": ((table() + "Ada, too, left,Ada,left,Rome\n").encode(), "line 7: 6 cells under 4 columns"),
    "quote.csv": (
        (table(ROWS[:1]) + '"Ada left,Ada,left,Rome\nA,b,c,d\n').encode(),
        "line 2: a quoted cell is not closed",
    ),
    "footer.csv": ((table() + "Total: 4\n").encode(), "line 7: 1 cells under 4 columns"),
    "blank.csv": (table([ROWS[0], ["Ada left", "Ada", " ", "left"]]).encode(), "line 2: the relation is empty"),
    "cut.parquet": (b"PAR1 and no more", ".*Parquet"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_file_gives_its_name_line_and_cause(tmp_path, name):
    content, message = BROKEN[name]
    (tmp_path / name).write_bytes(content)
    with pytest.raises(DataError, match=f"{name}[,:] {message}"):
        load_triples(tmp_path / name)


def test_columns_can_have_other_names(tmp_path):
    (tmp_path / "a.csv").write_text(table([["Sentence", "head", "relation", "tail"], *ROWS[1:]]), encoding="utf-8")
    assert contents(tmp_path / "a.csv", columns=Columns(text="sentence", subject="head", object="tail")) == EXPECTED


def test_datasets_parquet_and_saved_folders_keep_label_names(tmp_path):
    rows = [dict(zip(ROWS[0], row, strict=True)) for row in ROWS[1:]]
    dataset = datasets.Dataset.from_list([row | {"relation": row["relation"] or None} for row in rows])
    dataset = dataset.class_encode_column("relation")
    dataset.to_parquet(tmp_path / "data")
    dataset.save_to_disk(tmp_path / "saved")
    for source in (
        dataset,
        dataset.with_format("numpy"),
        dataset.to_iterable_dataset(),
        tmp_path / "data",
        tmp_path / "saved",
    ):
        assert contents(source) == EXPECTED


def test_the_splits_of_a_folder_are_never_mixed(tmp_path):
    for name, record in zip(("train_a.jsonl", "dev.jsonl", "test_triples.json"), RECORDS, strict=True):
        write_jsonl(tmp_path / name, [record])
    assert contents(tmp_path) == EXPECTED[:1]
    assert contents(tmp_path, split="validation") == EXPECTED[1:2]
    assert contents(f"{tmp_path}:test") == contents(tmp_path, usual_split="test") == EXPECTED[2:]
    (tmp_path / "train_a.jsonl").unlink()
    with pytest.raises(DataError, match="Choose one of test, validation"):
        load_triples(tmp_path)


def test_a_hub_id_goes_to_load_dataset_and_a_mistyped_file_does_not(monkeypatch):
    splits = {
        name: datasets.Dataset.from_list([record]) for name, record in zip(("train", "test"), RECORDS, strict=False)
    }
    monkeypatch.setattr(datasets, "load_dataset", {"team/facts": datasets.DatasetDict(splits)}.__getitem__)
    assert (contents("team/facts"), contents("team/facts:test")) == (EXPECTED[:1], EXPECTED[1:2])
    with pytest.raises(FileNotFoundError, match="does not exist"):
        load_triples("team/facts.jsonl")
