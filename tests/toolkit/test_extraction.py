import datetime
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from builders import HARD, facts, without_scores, write_jsonl

from triple_extraction import DataError, extract_rows, extract_to_file, load_pipeline, load_triples, read_documents

ROWS = [{"id": n, "text": row["text"]} for n, row in enumerate(HARD)]


@pytest.fixture(scope="module")
def extractor(fitted):
    return load_pipeline(fitted(), dtype="float32", batch_size=1)


def test_rows_keep_their_fields_and_become_training_data(extractor, tmp_path):
    rows = [
        {"Body": row["text"], "text": "other", "triples": "mine", "entities": {"n": n}} for n, row in enumerate(HARD)
    ]
    documents = read_documents([write_jsonl(tmp_path / "in.jsonl", rows)], text_column="body")
    assert extract_to_file(extractor, documents, tmp_path / "new" / "out.jsonl") == len(HARD)
    first = json.loads((tmp_path / "new" / "out.jsonl").read_text(encoding="utf-8").splitlines()[0])
    assert first | {"triples": []} == {
        "text": HARD[0]["text"],
        "input_text": "other",
        "input_triples": "mine",
        "input_entities": {"n": 0},
        "triples": [],
    }
    again = load_triples(tmp_path / "new" / "out.jsonl")
    assert [without_scores(row["triples"]) for row in again] == [without_scores(row["triples"]) for row in HARD]


def test_text_files_folders_lines_and_tables(tmp_path):
    (tmp_path / "b").mkdir()
    (tmp_path / "a.txt").write_bytes("\ufeffOne\r\n\r\nTwo".encode())
    (tmp_path / "b" / "c.md").write_text("")
    (tmp_path / "t.csv").write_text('My texts\nID;Text\n007;"One; two"\n8;\n')
    assert [(row["id"][-4:], row["text"]) for row in read_documents([tmp_path])] == [
        (".txt", "One\r\n\r\nTwo"),
        ("c.md", ""),
    ]
    lines = read_documents([tmp_path / "a.txt"], format="lines")
    assert [(row["id"][-5:], row["text"]) for row in lines] == [("txt:1", "One"), ("txt:2", ""), ("txt:3", "Two")]
    assert list(read_documents([tmp_path / "t.csv"])) == [{"ID": "007", "text": "One; two"}, {"ID": "8", "text": ""}]


def test_parquet_values_become_valid_json(extractor, tmp_path):
    row = {"text": HARD[0]["text"], "day": datetime.date(2020, 1, 2), "weights": [float("nan"), 1.0]}
    pq.write_table(pa.Table.from_pylist([row]), tmp_path / "in.parquet")
    extract_to_file(extractor, read_documents([tmp_path / "in.parquet"]), tmp_path / "out")
    written = json.loads((tmp_path / "out").read_text())
    assert (written["day"], written["weights"], facts(written["triples"])) == (
        "2020-01-02",
        [None, 1.0],
        facts(HARD[0]["triples"]),
    )


def test_the_rows_before_a_bad_one_are_not_lost(extractor, tmp_path):
    path, done = write_jsonl(tmp_path / "in.jsonl", [*ROWS[:2], {"text": None}, ROWS[2]]), []
    with pytest.raises(DataError, match=r"in\.jsonl, line 3: text is None, not a string"):
        done.extend(extract_rows(extractor, read_documents([path])))
    assert [row["id"] for row in done] == [0, 1]


def test_a_run_cut_at_any_byte_resumes_to_the_same_file(extractor, tmp_path):
    path = tmp_path / "out.jsonl"
    extract_to_file(extractor, ROWS, path)
    whole = path.read_bytes()
    for cut in (0, 1, whole.index(b"\n"), whole.index(b"\n") + 1, whole.index("ö".encode()) + 1, len(whole)):
        path.write_bytes(whole[:cut])
        assert extract_to_file(extractor, ROWS, path, resume=True) == len(ROWS) - whole[:cut].count(b"\n")
        assert path.read_bytes() == whole


def test_an_existing_file_is_never_harmed_unasked(extractor, tmp_path):
    path = tmp_path / "out.jsonl"
    extract_to_file(extractor, ROWS, path)
    for content in (path.read_bytes(), b"my notes", b'{"my": "notes"}'):
        path.write_bytes(content)
        with pytest.raises(FileExistsError):
            extract_to_file(extractor, ROWS, path)
        with pytest.raises(DataError, match="line 1: this is not the result"):
            extract_to_file(extractor, ROWS[1:], path, resume=True)
        assert path.read_bytes() == content
