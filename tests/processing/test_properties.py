"""Alignment, windowing and merging, over real WordPiece, BPE and SentencePiece tokenizers."""

from functools import cache
from itertools import pairwise

import pytest
import regex
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoTokenizer

from triple_extraction import PreSpanProcessor
from triple_extraction.processing import windows as windowing
from triple_extraction.processing.findings import Findings

pytestmark = pytest.mark.parametrize(
    "name", ["google-bert/bert-base-cased", "FacebookAI/roberta-base", "FacebookAI/xlm-roberta-base"]
)
tokenizer = cache(AutoTokenizer.from_pretrained)

AWKWARD = [
    *[
        "Ada",
        "Königsberg",
        "unbelievably",
        "1533.0",
        "Al-Asad",
        "e\u0301",
        "İ",
        "ﬁ",
        "½",
        "ﷺ",
        "北京",
        "ไทย",
        "서울에서",
    ],
    *["😀", "👨‍👩‍👧", "🇩🇪", "\u200b", "\u200d", "\u00ad", "\ufeff", "\0", "\ud83d", "\u0301", "\U0001d400"],
    *["[SEP]", "<s>", "<mask>", "[UNK]", "##", "▁", "Ġ", "x" * 130, '"', "(", ",", "。", ". The ", ". It ", "? No"],
    *[" ", " ", " ", "  ", "\n", "\r\n", "\n\n", "\t", "\u00a0"],
]
texts = st.lists(st.sampled_from(AWKWARD) | st.characters(), max_size=60).map("".join)
shapes = st.fixed_dictionaries(
    {
        "window_tokens": st.integers(4, 40),
        "window_sentences": st.integers(1, 4),
        "max_tokens": st.integers(8, 60),
        "split_words": st.booleans(),
    }
)


def processor_of(name, **shape):
    return PreSpanProcessor(tokenizer(name), relations=["r"], max_span_words=1000, **shape)


def echo(features):
    """The output of a model that returns its labels."""
    rows = [
        [n, s, se, -1, r, o, oe, -1]
        for n, item in enumerate(features)
        for s, se, r, o, oe, taught in item["labels"]
        if taught
    ]
    return {"triples": torch.tensor(rows).view(-1, 8), "scores": torch.ones(len(rows)), "entities": torch.zeros(0, 4)}


@given(texts, shapes)
def test_windows_cover_every_visible_character_and_fit_the_encoder(name, text, shape):
    processor = processor_of(name, **shape)
    windows = list(processor.windower()(text))
    covered = {index for window in windows for unit in window for index in range(unit.start, unit.end)}
    assert {match.start() for match in regex.finditer(r"[^\s\p{Cc}\p{Cf}]", text)} <= covered
    for window in windows:
        assert all(left.start < left.end <= right.start for left, right in pairwise(window))
        ids = processor.encode_window(window)["input_ids"]
        assert 2 < len(ids) <= shape["max_tokens"] + 2
        assert not set(ids[1:-1]) & (set(tokenizer(name).all_special_ids) - {tokenizer(name).unk_token_id})
    assert all(a[0].start < b[0].start and a[-1].end < b[-1].end for a, b in pairwise(windows))


@given(texts, shapes, st.data())
def test_a_triple_comes_back_once_at_its_offsets_or_is_reported(name, text, shape, data):
    processor = processor_of(name, **shape)
    text += " end"
    units = list(processor.windower().split(text))
    picks = (
        st.lists(st.sampled_from(units), min_size=2, max_size=2).map(sorted).map(lambda two: (two[0].start, two[1].end))
    )
    pairs = data.draw(st.sets(st.tuples(picks, picks), min_size=1, max_size=4))

    def mention(start, end):
        return {"text": text[start:end], "start": start, "end": end, "type": None}

    gold = [{"subject": mention(*s), "relation": "r", "object": mention(*o)} for s, o in sorted(pairs)]
    features, losses = processor.encode_example({"text": text, "triples": gold}, processor.windower())
    for item in features:
        assert all(item["start_mask"][s] and item["end_mask"][e] for s, e, _, _ in item["entity_labels"])
    lost = [loss.annotation for loss in losses]
    [found] = processor.post_process_triples(echo(features), processor(text))
    assert found == [triple | {"score": 1.0} for triple in gold if triple not in lost]
    assert {loss.reason for loss in losses} <= {"too far apart"}
    assert len(features) > 1 or not losses


@given(st.lists(st.sampled_from(["Ada", "born", "1815", "Köln", *",.;:()'\"-"]), min_size=1, max_size=30))
def test_spaces_around_punctuation_do_not_change_the_input(name, words):
    spaced = " ".join(words)
    processor, tight = processor_of(name), regex.sub(r" ?(\p{P}) ?", r"\1", spaced)
    assert processor(spaced)["input_ids"].tolist() == processor(tight)["input_ids"].tolist()


@given(st.lists(st.integers(1, 25), min_size=2, max_size=30), st.integers(1, 4))
def test_sentences_stay_whole_and_neighbours_share_a_window_when_they_fit(name, lengths, most):
    sentences = ["The" + " house" * length + "." for length in lengths]
    text, windower = " ".join(sentences), processor_of(name, window_tokens=20, window_sentences=most).windower()
    spans = [match.span() for match in regex.finditer(r"The[^.]*\.", text)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(windowing, "_BLOCK", 64)
        found = [(window[0].start, window[-1].end) for window in windower(text)]
    assert {start for start, _ in found} <= {start for start, _ in spans}
    assert {end for _, end in found} <= {end for _, end in spans}
    for left, right in pairwise(spans):
        if most > 1 and windowing.token_count(list(windower.split(text[left[0] : right[1]]))) <= 20:
            assert any(start <= left[0] and right[1] <= end for start, end in found)


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(0, 2), st.floats(0, 1))), st.integers(0, 9))
def test_merging_keeps_the_best_score_in_any_order(name, found, cut):
    parts = [Findings(), Findings()]
    for index, (s, o, score) in enumerate(found):
        ends = {"subject": {"start": s, "end": s + 1}, "object": {"start": o, "end": o + 1}}
        parts[index < cut].add_triple({**ends, "relation": name, "score": score})
    parts[0].merge(parts[1])
    best = {(s, o): score for s, o, score in sorted(found)}
    assert [(t["subject"]["start"], t["object"]["start"], t["score"]) for t in parts[0].triples] == [
        (*k, v) for k, v in best.items()
    ]


def test_stored_accents_and_line_ends_do_not_change_the_input(name):
    processor, text = (
        processor_of(name, window_tokens=16, window_sentences=1),
        "Kant left\nKönigsberg.\nHe died.\n\nSo\n" * 4,
    )
    expected = processor(text)["input_ids"].tolist()
    for other in (text.replace("ö", "o\u0308"), text.replace("\n", "\r\n"), text.replace(" ", "\u00a0")):
        assert processor(other)["input_ids"].tolist() == expected
