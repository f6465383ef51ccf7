"""Every layout gives the same example."""

import json

import pytest
from builders import example, facts, mention, write_jsonl

from triple_extraction import Columns, DataError, load_triples
from triple_extraction.data.loading import read_annotations

TEXT = "Ada Lovelace left London ."
TOKENS = TEXT.split()
FACT = ("Ada Lovelace", "left", "London")
[TYPED] = example(TEXT, ("Ada Lovelace/PER", "left", "London/LOC"))["triples"]


def without(*fields):
    blank = dict.fromkeys(fields)
    return TYPED | {"subject": TYPED["subject"] | blank, "object": TYPED["object"] | blank}


def region(key, start, end, label, quoted):
    return {
        "id": key,
        "type": "labels",
        "to_name": "body",
        "value": {"start": start, "end": end, "text": quoted, "labels": [label]},
    }


def label_studio(text=TEXT, shift=0, **link):
    regions = [
        region("a", shift, shift + 13, "PER", "Ada Lovelace "),
        region("b", shift + 18, shift + 24, "LOC", "London"),
    ]
    link = {"type": "relation", "from_id": "a", "to_id": "b", "direction": "right", "labels": ["left"]} | link
    return {"data": {"source": "letters", "content": text}, "annotations": [{"result": [link, *regions]}]}


def doccano(text=TEXT, shift=0):
    spans = [(7, 0, 12, "PER"), (9, 18, 24, "LOC")]
    entities = [{"id": n, "start_offset": s + shift, "end_offset": e + shift, "label": kind} for n, s, e, kind in spans]
    return {"text": text, "entities": entities, "relations": [{"from_id": 7, "to_id": 9, "type": "left"}]}


def prodigy(text=TEXT, shift=0, answer="accept"):
    spans = [
        {"start": shift, "end": shift + 12, "label": "PER"},
        {"start": shift + 18, "end": shift + 24, "label": "LOC"},
    ]
    link = {"head": 1, "child": 3, "head_span": spans[0], "child_span": spans[1], "label": "left"}
    return {"text": text, "tokens": [], "spans": spans, "relations": [link], "answer": answer}


VERTICES = [[{"sent_id": 0, "pos": [0, 2], "type": "PER"}], [{"sent_id": 1, "pos": [1, 2], "type": "LOC"}]]
RECORDS = {
    "own": ({"id": 4, "text": TEXT, "triples": [TYPED | {"score": 0.9}]}, TYPED),
    "own strings": ({"Text": TEXT, "Triples": [dict(zip(TYPED, FACT, strict=True))]}, without("start", "end", "type")),
    "casrel": ({"text": TEXT, "triple_list": [FACT]}, without("start", "end", "type")),
    "copyre": (
        {
            "sentText": TEXT,
            "entityMentions": [{"text": FACT[0], "label": "PER"}, {"text": FACT[2], "label": "LOC"}],
            "relationMentions": [
                {"em1Text": FACT[0], "em2Text": FACT[2], "label": label} for label in ("left", "None")
            ],
        },
        without("start", "end"),
    ),
    "tplinker": (
        {
            "text": TEXT,
            "relation_list": [
                {
                    "subject": FACT[0],
                    "object": FACT[2],
                    "predicate": "left",
                    "subj_char_span": [0, 12],
                    "obj_char_span": [18, 24],
                }
            ],
            "entity_list": [{"text": FACT[0], "type": "DEFAULT", "char_span": [0, 12]}],
        },
        without("type"),
    ),
    "duie": (
        {
            "text": TEXT,
            "spo_list": [
                {
                    "subject": FACT[0],
                    "subject_type": "PER",
                    "predicate": "left",
                    "object": FACT[2],
                    "object_type": "LOC",
                }
            ],
        },
        without("start", "end"),
    ),
    "spert": (
        {
            "tokens": TOKENS,
            "entities": [{"type": "LOC", "start": 3, "end": 4}, {"type": "PER", "start": 0, "end": 2}],
            "relations": [{"type": "left", "head": 1, "tail": 0}],
        },
        TYPED,
    ),
    "dygie": (
        {
            "sentences": [TOKENS[:2], TOKENS[2:]],
            "ner": [[[0, 1, "PER"]], [[3, 3, "LOC"]]],
            "relations": [[], [[0, 1, 3, 3, "left"]]],
        },
        TYPED,
    ),
    "docred": (
        {"sents": [TOKENS[:2], TOKENS[2:]], "vertexSet": VERTICES, "labels": [{"h": 0, "t": 1, "r": "left"}]},
        TYPED,
    ),
    "docred by columns": (
        {
            "sents": [TOKENS[:2], TOKENS[2:]],
            "vertexSet": VERTICES,
            "labels": {"head": [0], "tail": [1], "relation_id": ["left"]},
        },
        TYPED,
    ),
    "label studio": (label_studio(), TYPED),
    "doccano": (doccano(), TYPED),
    "prodigy": (prodigy(), TYPED),
    "table": (
        {
            "text": TEXT,
            **{f"{r}_{k}".removesuffix("_text"): v for r in ("subject", "object") for k, v in TYPED[r].items()},
            "relation": "left",
        },
        TYPED,
    ),
}


@pytest.mark.parametrize("name", RECORDS)
def test_each_layout_is_recognised_and_reads_back_as_our_own(name, tmp_path):
    record, expected = RECORDS[name]
    loaded = load_triples(write_jsonl(tmp_path / "export", [record]))
    assert loaded.column_names == ["text", "triples", "entities"]
    assert [(row["text"], row["triples"]) for row in loaded] == [(TEXT, [expected])]
    assert list(load_triples(loaded)) == list(loaded)


def damaged(value):
    """The value with one part, at any depth, removed or replaced."""
    yield from (None, 99, -1, "x", [], {}, [[]], 1.5, float("inf"))
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        for part in damaged(value[key]):
            copy = value.copy()
            copy[key] = part
            yield copy
        copy = value.copy()
        del copy[key]
        yield copy


@pytest.mark.parametrize("name", RECORDS)
def test_a_damaged_record_gives_true_offsets_or_one_line_with_its_place(name):
    good = json.loads(json.dumps(RECORDS[name][0]))
    refused = 0
    for record in damaged(good):
        try:
            rows = read_annotations([good, record]).rows()
        except DataError as error:
            refused += 1
            assert str(error).startswith("the dataset, row 2: ") and "\n" not in str(error)
        else:
            ends = [(row["text"], t[role]) for row in rows for t in row["triples"] for role in ("subject", "object")]
            assert all(m["start"] is None or text[m["start"] : m["end"]] == m["text"] for text, m in ends)
    assert refused > 10


@pytest.mark.parametrize("tool", [label_studio, doccano, prodigy])
@pytest.mark.parametrize(("opening", "shift"), [("😀😀 ", 3), ("😀😀 ", 5), ("a\r\nb\r\n", 6), ("a\r\nb\r\n", 4)])
def test_offsets_after_emoji_and_crlf_are_read_however_they_count(tool, opening, shift):
    text = opening + TEXT + " More."
    [row] = load_triples([tool(text, shift)])
    assert row["triples"] == example(text, ("Ada Lovelace/PER", "left", "London/LOC"))["triples"]


def test_doccano_counts_utf16_where_both_ways_fit():
    assert (
        facts(load_triples([doccano("😀" + "北" * 17 + "一二三四五六七八", 2)])[0]["triples"])[0][2] == "二三四五六七"
    )


@pytest.mark.parametrize(
    ("link", "expected"),
    [
        ({"direction": "left"}, [FACT[::-1]]),
        ({"direction": "bi"}, [FACT, FACT[::-1]]),
        ({"labels": ["left", "saw"]}, [FACT, (FACT[0], "saw", FACT[2])]),
    ],
)
def test_label_studio_directions_and_labels(link, expected):
    assert facts(load_triples([label_studio(**link)])[0]["triples"]) == expected


def test_label_studio_leaves_out_and_counts_what_is_no_annotation():
    task, [wrong] = label_studio(), label_studio(direction="left")["annotations"]
    cancelled = wrong | {"was_cancelled": True}
    settled = [task["annotations"][0] | {"ground_truth": True}, wrong, cancelled]
    read = read_annotations(
        [task | {"annotations": found} for found in (settled, [cancelled], [])] + [label_studio(labels=[])]
    )
    assert [facts(found.triples) for found in read.examples] == [[FACT], []]
    reasons = [
        "other annotation of a task",
        "cancelled annotation",
        "cancelled task",
        "task without an annotation",
        "relation without a label",
    ]
    assert read.left_out == dict.fromkeys(reasons, 1)


def test_label_studio_asks_for_the_text_column_when_it_cannot_tell():
    task = label_studio()
    task["data"]["summary"] = f"About {TEXT}"
    with pytest.raises(DataError, match="name the text column"):
        load_triples([task])
    assert load_triples([task], columns=Columns(text="content"))[0]["text"] == TEXT


def test_prodigy_answers_other_than_accept_teach_nothing():
    read = read_annotations([prodigy(answer=answer) for answer in ("accept", "reject", "ignore")])
    assert (len(read.examples), read.left_out) == (1, {"task answered 'reject'": 1, "task answered 'ignore'": 1})


def test_duie_objects_of_several_parts():
    fact = {"subject": "Ada", "predicate": "won", "object": {"@value": "gold", "onDate": "1840", "inWork": None}}
    found = load_triples([{"text": "Ada won gold in 1840", "spo_list": [fact]}])[0]["triples"]
    assert facts(found) == [("Ada", "won", "gold"), ("Ada", "won_onDate", "1840")]


def test_docred_links_mentions_that_share_a_sentence_and_keeps_the_rest():
    vertices = [[{"sent_id": 0, "pos": [1, 2]}, {"sent_id": 1, "pos": [3, 4]}], [{"sent_id": 1, "pos": [0, 1]}]]
    record = {"sents": [["Meet", "Ada"], ["Rome", "was", "what", "she", "left"]], "vertexSet": vertices}
    [row] = load_triples([record | {"labels": [{"h": 0, "t": 1, "r": "left"}]}])
    assert (facts(row["triples"]), row["coreference"]) == ([("she", "left", "Rome")], [[0, 1]])


def brat(folder, text, annotations):
    (folder / "doc.txt").write_bytes(text.encode())
    (folder / "doc.ann").write_bytes(annotations.encode())
    return folder


@pytest.mark.parametrize(
    ("opening", "shift"), [("", 0), ("😀 ", 2), ("😀 ", 3), ("\ufeff", 0), ("\ufeff", 1), ("a\r\n", 2), ("a\r\n", 3)]
)
def test_brat_offsets(tmp_path, opening, shift):
    lines = "R1\tleft Arg1:T1 Arg2:T2\t\r\n\r\n"
    lines += f"T1\tPER {shift} {shift + 12}\tAda Lovelace\r\nT2\tLOC {shift + 18} {shift + 24}\tLondon"
    [row] = load_triples(brat(tmp_path, opening + TEXT, lines))
    assert row["triples"] == example(row["text"], ("Ada Lovelace/PER", "left", "London/LOC"))["triples"]
    assert row["text"] == opening.removeprefix("\ufeff") + TEXT


def test_brat_fragments_equivalence_and_events(tmp_path):
    lines = "T1\tP 0 3;4 12\tAda Lovelace\nT2\tP 0 3;18 24\tAda London\nT3\tGo 13 17\tleft\n"
    lines += "*\tSame T1 T2\nR1\tBy Arg1:E1 Arg2:T1\nE1\tGo:T3 Who:T1\n"
    text = TEXT.replace(" ", "\n", 1)
    read = read_annotations(brat(tmp_path, text, lines) / "doc.ann")
    name = "Ada\nLovelace"
    assert read.examples[0].entities[0] == mention(text, name, "P")
    assert facts(read.examples[0].triples) == [
        (name, "Same", "Ada … London"),
        ("Ada … London", "Same", name),
        ("left", "By", name),
    ]
    assert read.left_out == {"brat event": 1}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("T2\tLOC 17 23\tLondon", "not 'London'"),
        ("T2\tLOC 18\tLondon", "a start and an end"),
        ("T1\tLOC 18 24\tLondon", "used twice"),
        ("R1\tleft Arg1:T1 Arg2:T9", "T9, which does not exist"),
        ("T2 LOC 18 24 London", "a tab"),
    ],
)
def test_brat_errors_name_file_and_line(tmp_path, line, cause):
    with pytest.raises(DataError, match=rf"doc\.ann, line 2: .*{cause}"):
        load_triples(brat(tmp_path, TEXT, f"T1\tPER 0 3\tAda\n{line}\n"))


@pytest.mark.parametrize(
    ("path", "layout", "examples"),
    [
        ("formats/brat", "brat", 6),
        ("formats/copyre", "CopyRE", 300),
        ("formats/doccano", "doccano", 1),
        ("formats/duie2", "DuIE", 300),
        ("formats/dygie", "DyGIE", 50),
        ("formats/label-studio", "Label Studio", 2),
        ("formats/prodigy", "Prodigy", 40),
        ("DuIE1/dev_data.json", "DuIE", 1000),
        ("Re-DocRED/dev_revised.json", "DocRED", 500),
        ("CoNLL04", "SpERT", 922),
    ],
)
def test_real_exports(corpora, path, layout, examples):
    read = read_annotations(corpora / path)
    assert (read.layouts, len(read.examples)) == ({layout}, examples)
    assert any(found.triples for found in read.examples)


def test_white_space_and_stored_accents_do_not_hide_an_entity():
    text = "Kant left Ko\u0308nigsberg,\u00a0East\nPrussia."
    given = [["Kant", "quitte\u0301", "Königsberg , East Prussia"], ["Kant", "quitté", "Konigsberg"]]
    [row] = load_triples([{"text": text, "triple_list": given}])
    assert facts(row["triples"]) == [("Kant", "quitté", "Konigsberg"), ("Kant", "quitté", text[10:-1])]
