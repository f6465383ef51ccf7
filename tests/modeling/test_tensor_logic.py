from itertools import product

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from triple_extraction.modeling.aarel_paper import nearest_ends
from triple_extraction.modeling.layers import BiLSTM, Dropout
from triple_extraction.modeling.prespan_paper import down_sample, pool_boundaries, segments_of
from triple_extraction.modeling.spans import Spans, Tokens, enumerate_spans, locate, rank_in_row, same_row
from triple_extraction.modeling.supervision import RIGHT, TOLERATED, WRONG, multilabel_loss

rows = st.lists(st.integers(0, 4), max_size=12)


def long(values):
    return torch.tensor(values, dtype=torch.long)


def spans_of(*triples):
    return Spans(*long(triples).T)


def listed(spans):
    return list(zip(spans.row.tolist(), spans.start.tolist(), spans.end.tolist(), strict=True))


@given(rows, rows.map(sorted))
def test_same_row_gives_every_pair_once(left, right):
    expected = [(i, j) for i, j in product(range(len(left)), range(len(right))) if left[i] == right[j]]
    assert list(zip(*(index.tolist() for index in same_row(long(left), long(right))), strict=True)) == expected


@given(rows.map(set).map(sorted), rows)
def test_locate_is_list_index(keys, wanted):
    assert locate(long(keys), long(wanted)).tolist() == [keys.index(key) if key in keys else -1 for key in wanted]


@given(rows.map(sorted), st.permutations(range(12)))
def test_rank_counts_the_better_scores_of_a_row(row, scores):
    items = list(zip(row, scores, strict=False))
    expected = [sum(r == other and better > score for other, better in items) for r, score in items]
    assert rank_in_row(long(row), torch.tensor(scores[: len(row)]).float()).tolist() == expected


def test_the_span_limit_counts_words_not_pieces():
    # [CLS] a b ##c ##d e [SEP]
    starts, ends = torch.tensor([[0, 1, 1, 0, 0, 1, 0]]).bool(), torch.tensor([[0, 1, 0, 0, 1, 1, 0]]).bool()
    found = enumerate_spans(Tokens(torch.zeros(1, 7, 1), starts, starts, ends), 2)
    assert listed(found) == [(0, 1, 1), (0, 1, 4), (0, 2, 4), (0, 2, 5), (0, 5, 5)]


@given(rows, st.integers(0, 100))
def test_the_loss_is_its_formula(group, seed):
    generator = torch.Generator().manual_seed(seed)
    logits = 30 * torch.randn(len(group), 3, generator=generator)
    verdicts, group = torch.randint(3, logits.shape, generator=generator), long(group)
    expected = torch.tensor(0.0)
    for member, (sign, verdict) in product(group.unique(), [(1, WRONG), (-1, RIGHT)]):
        terms = sign * logits[group == member][verdicts[group == member] == verdict]
        expected += torch.cat([terms, torch.zeros(1)]).logsumexp(0)
    torch.testing.assert_close(multilabel_loss(logits, verdicts, group), expected)


def test_the_bilstm_equals_a_packed_one():
    torch.manual_seed(0)
    ours, theirs = BiLSTM(4, 6), torch.nn.LSTM(4, 3, batch_first=True, bidirectional=True)
    theirs.load_state_dict(ours.ahead.state_dict() | {f"{k}_reverse": v for k, v in ours.back.state_dict().items()})
    states, lengths = torch.randn(3, 5, 4), long([5, 2, 1])
    mask = torch.arange(5) < lengths[:, None]
    expected = pad_packed_sequence(theirs(pack_padded_sequence(states, lengths, True))[0], True)[0]
    torch.testing.assert_close(ours(states, mask)[mask], expected[mask])


@pytest.mark.parametrize("rate", [0.1, 0.3])
def test_dropout_drops_its_share_at_every_position_and_keeps_the_mean(rate):
    torch.manual_seed(0)
    dropped = Dropout(rate)(torch.ones(50_000, 4))
    assert (dropped == 0).float().mean(0).tolist() == pytest.approx([rate] * 4, abs=0.01)
    assert dropped.mean().item() == pytest.approx(1, abs=0.01)


def test_down_sampling_keeps_all_positives_and_fills_up_to_the_limit():
    row = long([0] * 300 + [1] * 40 + [2] * 150)
    verdicts = torch.full_like(row, WRONG)
    verdicts[:7], verdicts[7:20], verdicts[340:460] = RIGHT, TOLERATED, RIGHT
    kept = down_sample(Spans(row, row, row), verdicts, 100)
    assert row[kept].bincount().tolist() == [100, 40, 120]
    assert kept[verdicts == RIGHT].all() and not kept[verdicts == TOLERATED].any()


def test_a_segment_and_its_pooling_keep_the_direction():
    first, last = spans_of((0, 1, 2)), spans_of((0, 4, 6))
    forwards, backwards = segments_of(first, last), segments_of(last, first)
    assert (listed(forwards), listed(backwards)) == ([(0, 1, 6)], [(0, 6, 1)])
    states = torch.arange(28.0).view(1, 7, 4)
    assert pool_boundaries(states, forwards).tolist() == [[5, 7, 25, 27]]
    assert pool_boundaries(states, backwards).tolist() == [[25, 27, 5, 7]]


def test_each_start_takes_the_nearest_end_above_the_threshold():
    tags = torch.tensor([[[0.9, 0.1], [0.1, 0.7], [0.8, 0.6], [0.1, 0.9], [0.9, 0.4]]])
    found, scores = nearest_ends(tags, torch.ones_like(tags).bool(), 0.5)
    assert listed(found) == [(0, 0, 1), (0, 2, 2)]
    assert scores.tolist() == pytest.approx([0.7, 0.6])
