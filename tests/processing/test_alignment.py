import pytest
from builders import HARD, example, mention, strings_only

from triple_extraction import PreSpanProcessor
from triple_extraction.processing.alignment import align
from triple_extraction.processing.windows import sentence_ends


def aligned(encoder, row, **settings):
    """The taught and the tolerated (subject start, object start), and the reasons for losses."""
    processor = PreSpanProcessor.from_encoder(encoder, relations=["r"], **settings)
    labels, losses = align(row, list(processor.windower()(row["text"])), processor.max_span_words)
    pairs = {(s.start, o.start): taught for window in labels for (s, _, o), taught in window.triples.items()}
    return [p for p in pairs if pairs[p]], sorted(p for p in pairs if not pairs[p]), [loss.reason for loss in losses]


@pytest.mark.parametrize(
    ("text", "fact", "taught", "tolerated"),
    [
        ("Ada slept and Ada left Rome", ("Ada", "r", "Rome"), (14, 23), [(0, 23)]),  # the nearest
        ("Al met Al-Asad in Rome", ("Al", "r", "Rome"), (0, 18), [(7, 18)]),  # a whole word
        ("Rome saw Romeo meet Ada", ("Ada", "r", "Rome"), (20, 0), []),  # never part of a word
        ("Rome rules Rome", ("Rome", "r", "Rome"), (0, 11), [(0, 0), (11, 0), (11, 11)]),  # two mentions
        ("So Rome rules", ("Rome", "r", "Rome"), (3, 3), []),  # or the only one
    ],
)
def test_one_pair_of_mentions_is_taught_and_the_others_are_not_punished(encoder, text, fact, taught, tolerated):
    assert aligned(encoder, strings_only(text, fact)) == ([taught], tolerated, [])


def test_a_mention_of_its_own_beats_one_inside_a_longer_entity(encoder):
    row = strings_only("Leeds Bank is based in Leeds", ("Leeds Bank", "r", "Leeds"))
    assert aligned(encoder, row) == ([(0, 23)], [(0, 0)], [])


def test_given_offsets_are_followed_and_coreferent_mentions_tolerated(encoder):
    row = example("Ada slept and she left Rome", ("Ada", "r", "Rome"))
    assert aligned(encoder, row) == ([(0, 23)], [], [])
    row |= {"entities": [mention(row["text"], name) for name in ("Ada", "she")], "coreference": [[0, 1]]}
    assert aligned(encoder, row) == ([(0, 23)], [(14, 23)], [])


@pytest.mark.parametrize(
    ("subject", "reason"),
    [
        ("Bogotá", "not in the text"),
        ("Ada … Rome", "discontinuous"),
        ("Ad", "starts or ends inside a word"),
        ("Kant", "too far apart"),
        ("Ada was born in", "longer than the span limit"),
    ],
)
def test_each_loss_has_its_reason(encoder, subject, reason):
    row = strings_only("Kant died. " + "It rained all day. " * 9 + "Ada was born in Rome.", (subject, "r", "Rome"))
    assert aligned(encoder, row, window_tokens=30, max_span_words=3)[2] == [reason]


def test_encoding_warns_of_what_it_cannot_teach(encoder, monkeypatch):
    warnings = []
    monkeypatch.setattr("triple_extraction.processing.processing_base.logger.warning", warnings.append)
    row = strings_only("Ada left Rome", ("Ada", "leads", "Paris"), ("Ada", "left", "Rome"))
    PreSpanProcessor.from_encoder(encoder, HARD).encode_dataset([row])
    assert "1 not in the text, 1 unknown relation" in warnings[0]


def test_entities_inside_words_switch_to_word_pieces():
    rows = [example("Smad3 binds the kinases.", ("Smad", "r", "kinases"))]
    processor = PreSpanProcessor.from_encoder("google-bert/bert-base-cased", rows)
    [features], losses = processor.encode_example(rows[0], processor.windower())
    assert (processor.split_words, len(features["labels"]), losses) == (True, 1, [])


def test_settings_are_read_from_the_data(encoder):
    processor = PreSpanProcessor.from_encoder(encoder, HARD)
    assert processor.relations == ["born in", "contains", "died in", "leads", "located in", "works at"]
    assert (processor.entity_types, processor.window_sentences) == (["LOC", "ORG", "PER"], 1)
    assert (processor.max_span_words, processor.split_words, processor.max_tokens) == (22, False, 124)


def test_sentences_end_after_a_lone_full_stop_and_despite_an_open_quote():
    text = 'Dr. Dole left N.C . Sofia said " so. Then it rained.'
    assert list(sentence_ends(text)) == [text.index("Sofia"), text.index("Then"), len(text)]
