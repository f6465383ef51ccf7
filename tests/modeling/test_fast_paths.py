"""Inference without gradients takes other code than training does, and must compute the same."""

import copy
import pickle

import pytest
import torch
from builders import HARD, batch_of, build_model
from hypothesis import given
from hypothesis import strategies as st

from triple_extraction import load_pipeline
from triple_extraction.modeling.layers import bucket
from triple_extraction.modeling.onednn import can_pack, pad_rows
from triple_extraction.modeling.packed import packed_states
from triple_extraction.modeling.spans import Spans
from triple_extraction.processing.precision import has_native_bf16

with torch.no_grad():
    needs_onednn = pytest.mark.skipif(not can_pack(torch.zeros(1), torch.float32), reason="needs oneDNN on x86")


@needs_onednn
@pytest.mark.parametrize("kind", ["bert", "roberta", "xlm-roberta"])
def test_the_unpadded_encoder_equals_the_plain_one(encoders, kind):
    model = build_model(encoders(kind)).eval()
    for weight in model.encoder.parameters():
        weight.data += 0.2 * torch.randn_like(weight)

    @given(st.lists(st.integers(1, 12), min_size=1, max_size=6))
    @torch.no_grad()
    def check(lengths):
        mask = (torch.arange(12) < torch.tensor(lengths)[:, None]).long()
        ids = torch.randint(4, 50, mask.shape).masked_fill(mask == 0, 1)
        wanted = model.encoder(input_ids=ids, attention_mask=mask).last_hidden_state[mask.bool()]
        torch.testing.assert_close(packed_states(model.encoder, ids, mask)[mask.bool()], wanted, atol=1e-4, rtol=1e-4)
        if has_native_bf16(ids.device):
            with torch.autocast("cpu"):
                torch.testing.assert_close(
                    packed_states(model.encoder, ids, mask)[mask.bool()], wanted, atol=0.2, rtol=0.1
                )

    check()


@pytest.mark.parametrize("change", ["step", "load", "adapter"])
def test_inference_follows_a_change_of_weights(fitted, change):
    extract, texts = load_pipeline(fitted(), dtype="float32"), [row["text"] for row in HARD]
    model, before = extract.model, extract(texts)
    if change == "step":  # in evaluation mode, as when dropout is not wanted
        model(**batch_of(model, HARD)).loss.backward()
        torch.optim.AdamW(model.parameters(), 0.02, fused=True).step()
    elif change == "load":
        model.load_state_dict({name: weight * 0.5 for name, weight in model.state_dict().items()})
    else:
        output = model.encoder.encoder.layer[0].output
        output.dense = torch.nn.Sequential(output.dense, torch.nn.Linear(32, 32))
        output.dense[1].bias.data = 100 * torch.randn(32)
    assert before != extract(texts) == type(extract)(copy.deepcopy(model), dtype="float32")(texts)


def test_a_used_pipeline_can_be_pickled(fitted):
    extract = load_pipeline(fitted())
    found = extract(HARD[0]["text"])
    assert found and pickle.loads(pickle.dumps(extract))(HARD[0]["text"]) == found


def test_a_span_is_scored_by_its_formula(encoder):
    classifier = build_model(encoder).head.entity.classifier
    states, spans = torch.randn(3, 9, 32), Spans(*torch.tensor([[0, 0, 8], [1, 4, 4], [2, 0, 0], [2, 3, 8]]).T)
    first, last, inside = classifier.project(states).chunk(3, -1)
    first, last, width = spans.at_start(first), spans.at_end(last), classifier.width(bucket(spans.end - spans.start))
    wanted = classifier.score(torch.nn.functional.gelu(first + last + first * last + spans.mean(inside) + width))
    torch.testing.assert_close(classifier(states, spans), wanted)


def test_padded_rows_come_in_few_sizes_and_waste_little():
    sizes = {count: len(pad_rows(torch.ones(count, 1), steps=16)) for count in range(1, 2049)}
    assert len(set(sizes.values())) <= 96
    assert all(count <= size <= max(count + 3, count * 17 / 16) for count, size in sizes.items())
