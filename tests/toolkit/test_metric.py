import evaluate
import pytest
from builders import HARD, example
from hypothesis import given
from hypothesis import strategies as st

from triple_extraction import TripleMetric, load_triples
from triple_extraction.data.schema import triple_of
from triple_extraction.evaluation.scoring import score_triples


def counts(scores):
    return scores["correct"], scores["predicted"], scores["gold"]


def test_it_is_an_evaluate_module_that_accumulates():
    metric = TripleMetric()
    metric.add(prediction=[["a", "r", "b"], ["a", "r", "b"], ["b", "r", "a"]], reference=[["a", "r", "b"]])
    metric.add_batch(
        predictions=[[], [HARD[0]["triples"][0] | {"score": 0.7}]],
        references=[[["c", "q", "d"]] * 2, HARD[5]["triples"]],
    )
    scores = metric.compute()
    assert isinstance(metric, evaluate.EvaluationModule)
    assert (scores["precision"], scores["recall"], scores["f1"]) == pytest.approx((1 / 3, 1 / 4, 2 / 7))
    assert {name: counts(row) for name, row in scores["by_relation"].items()} == {
        "born in": (0, 1, 1),
        "died in": (0, 0, 1),
        "q": (0, 0, 1),
        "r": (1, 2, 1),
    }


def test_nothing_predicted_scores_zero():
    assert TripleMetric().compute(predictions=[[]], references=[[["a", "r", "b"]]])["f1"] == 0


def test_each_match_is_as_strict_as_it_says():
    text = "Ada King left Rome for Rome"
    [gold] = example(text, ("Ada King/PER", "left", "Rome/LOC"))["triples"]
    changes = {
        "type": ({"object": gold["object"] | {"type": "ORG"}}, ["exact", "last_word", "span"]),
        "mention": ({"object": gold["object"] | {"start": 23, "end": 27}}, ["exact", "last_word"]),
        "boundary": ({"subject": gold["subject"] | {"text": "King", "start": 4}}, ["last_word"]),
        "relation": ({"relation": "saw"}, []),
    }
    for change, still_right in changes.values():
        scores = TripleMetric().compute(predictions=[[gold | change]], references=[[gold]], match="typed_span")
        assert [name for name, row in scores["by_match"].items() if row["f1"]] == still_right
    with pytest.raises(ValueError, match="needs offsets"):
        TripleMetric().compute(predictions=[[gold]], references=[[["Ada King", "left", "Rome"]]], match="span")


def test_relation_detection_needs_only_the_outer_words_and_direction():
    text = "Ada King left Old Rome"
    gold = [[triple_of(["Ada King", "left", "Old Rome"])]]
    inner = score_triples([example(text, ("Ada", "left", "Rome"))["triples"]], gold)
    reverse = score_triples([example(text, ("Old Rome", "left", "Ada King"))["triples"]], gold)
    assert [(s["f1"], s["relation_detection"]["f1"], s["entities"]["f1"]) for s in (inner, reverse)] == [
        (0, 1, 0),
        (0, 0, 1),
    ]


triples = st.lists(
    st.tuples(st.sampled_from("abc"), st.sampled_from("rq"), st.sampled_from("abc")).map(triple_of), max_size=7
)


@given(st.lists(st.tuples(triples, triples), min_size=1, max_size=5))
def test_breakdowns_add_up_and_swapping_sides_swaps_precision_and_recall(pairs):
    predictions, references = zip(*pairs, strict=True)
    scores, swapped = score_triples(predictions, references), score_triples(references, predictions)
    assert (scores["precision"], scores["f1"]) == (swapped["recall"], swapped["f1"])
    for breakdown in ("by_relation", "by_triple_count"):
        assert tuple(sum(counts(row)[n] for row in scores[breakdown].values()) for n in range(3)) == counts(scores)


@pytest.mark.parametrize(
    ("corpus", "distinct", "patterns", "sizes"),
    [
        ("NYT-star", 8110, [3266, 1297, 978], [0, 3244, 1045, 312, 291, 108]),
        ("WebNLG-star", 1581, [246, 457, 26], [0, 266, 171, 131, 90, 45]),
        ("NYT", 8120, None, None),
        ("WebNLG", 1607, None, None),
    ],
)
def test_published_counts(corpora, corpus, distinct, patterns, sizes):
    gold = list(load_triples(corpora / corpus / "test_triples.json")["triples"])
    scores = TripleMetric().compute(predictions=gold, references=gold)
    assert (scores["gold"], scores["f1"]) == (distinct, 1)
    if patterns:
        assert [row["texts"] for row in scores["by_overlap"].values()] == patterns
        assert [row["texts"] for row in scores["by_triple_count"].values()] == sizes
