from builders import example
from hypothesis import given
from hypothesis import strategies as st

from triple_extraction import find_errors
from triple_extraction.data.schema import triple_of
from triple_extraction.evaluation.scoring import micro_scores


def test_each_kind_of_error_is_named():
    gold = ["Ada r Bo", "Cy r Di", "Ed r Flo", "Gus r Hal", "Ida r Jo"]
    found = ["Ada r Bo", "Di r Cy", "Ed s Flo", "Gus r Ha", "Kim r Lu"]
    errors = find_errors(*([[triple_of(triple.split()) for triple in side]] for side in (found, gold)))
    assert {e["kind"]: [side and side["object"]["text"] for side in (e["predicted"], e["gold"])] for e in errors} == {
        "reversed": ["Cy", "Di"],
        "wrong relation": ["Flo", "Flo"],
        "wrong boundary": ["Ha", "Hal"],
        "spurious": ["Lu", None],
        "missed": [None, "Jo"],
    }


def test_a_wrong_type_is_an_error_only_where_types_count():
    sides = [[example("Ada saw Paris.", ("Ada/PER", "saw", f"Paris/{kind}"))["triples"]] for kind in ("PER", "LOC")]
    assert [error["kind"] for error in find_errors(*sides, "typed_span")] == ["wrong type"]
    assert not list(find_errors(*sides, "span"))


names = st.sampled_from(["a", "a b", "b", "c"])
triples = st.lists(st.tuples(names, st.sampled_from("rs"), names).map(triple_of), max_size=6)


@given(triples, triples)
def test_the_errors_account_for_the_scores(found, gold):
    errors, scores = list(find_errors([found], [gold])), micro_scores([found], [gold])
    for side in ("predicted", "gold"):
        assert sum(error[side] is not None for error in errors) == scores[side] - scores["correct"]
