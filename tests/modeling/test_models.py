import json
from pathlib import Path
from unittest.mock import Mock

import pytest
import torch
from builders import CLASSES, DESIGNS, ENCODERS, HARD, SIMPLE, batch_of, build_model, example, facts, without_scores
from transformers import AutoConfig, AutoModel, AutoProcessor, pipeline

from triple_extraction import PreSpanForTripleExtraction, PreSpanProcessor
from triple_extraction.modeling import spans

designs = pytest.mark.parametrize(("architecture", "variant"), DESIGNS)


@designs
@pytest.mark.parametrize("model_type", ENCODERS)
def test_any_encoder_keeps_its_weights_and_survives_saving(encoders, model_type, architecture, variant, tmp_path):
    model = build_model(encoders(model_type), architecture, variant).eval()
    batch = batch_of(model, HARD)
    bare = AutoModel.from_pretrained(encoders(model_type))
    inputs = {name: batch[name] for name in ("input_ids", "attention_mask")}
    torch.testing.assert_close(model.encoder(**inputs).last_hidden_state, bare(**inputs).last_hidden_state)

    model.save_pretrained(tmp_path)
    loaded = AutoModel.from_pretrained(tmp_path)
    assert (type(loaded), type(AutoProcessor.from_pretrained(tmp_path))) == CLASSES[architecture]
    assert loaded.processor.to_dict() | {"auto_map": None} == model.processor.to_dict() | {"auto_map": None}
    assert loaded.encoder.config._attn_implementation == bare.config._attn_implementation
    losses = []
    for candidate in (model, loaded):
        torch.manual_seed(0)
        losses.append(candidate(**batch_of(candidate, HARD)).loss)
    torch.testing.assert_close(*losses)


@designs
def test_every_parameter_gets_a_gradient(encoder, architecture, variant):
    model = build_model(encoder, architecture, variant).train()
    model(**batch_of(model, HARD)).loss.backward()
    silent = [name for name, p in model.head.named_parameters() if p.grad is None or p.grad.abs().max() < 1e-12]
    assert silent == []
    assert all(p.grad is not None for p in model.encoder.parameters())


@designs
@pytest.mark.parametrize("autocast", [False, True])
def test_a_batch_without_triples_reaches_every_parameter(encoder, architecture, variant, autocast):
    """Distributed training stalls on a parameter that one process leaves out."""
    model = build_model(encoder, architecture, variant).train()
    with torch.autocast("cpu", torch.bfloat16, enabled=autocast):
        loss = model(**batch_of(model, [example("It rained."), example("So?")])).loss
    loss.backward()
    assert loss > 0
    assert [name for name, p in model.named_parameters() if p.grad is None or not p.grad.isfinite().all()] == []


@designs
def test_a_fitted_model_extracts_its_examples_exactly(fitted, architecture, variant):
    examples = HARD if variant == "default" else SIMPLE
    found = pipeline("triple-extraction", model=fitted(architecture, variant))([row["text"] for row in examples])
    for triples, row in zip(found, examples, strict=True):
        if (architecture, variant) == ("aarel", "paper"):  # it has no entity types
            assert facts(triples) == facts(row["triples"])
        else:
            assert without_scores(triples) == without_scores(row["triples"])


@designs
def test_decoding_in_chunks_changes_nothing(fitted, architecture, variant, monkeypatch):
    model = AutoModel.from_pretrained(fitted(architecture, variant))
    inputs = model.processor([row["text"] for row in HARD])
    whole = model(**inputs)
    monkeypatch.setattr(spans, "CHUNK", 100)
    torch.testing.assert_close(dict(model(**inputs)), dict(whole))
    assert len(whole.triples) >= 3


@designs
def test_training_in_chunks_changes_no_gradient(encoder, architecture, variant, monkeypatch):
    model, gradients = build_model(encoder, architecture, variant).train(), []
    for chunk in (spans.CHUNK, 1000):
        monkeypatch.setattr(spans, "CHUNK", chunk)
        torch.manual_seed(0)
        gradients.append(torch.autograd.grad(model(**batch_of(model, HARD)).loss, list(model.head.parameters())))
    torch.testing.assert_close(*gradients, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize("variant", ["default", "paper"])
@pytest.mark.parametrize(
    ("architecture", "switches", "gone"),
    [
        ("prespan", {"use_entity_module": False}, "entity.attention"),
        ("prespan", {"use_entity_module": False, "use_relation_module": False}, "lstm"),
        ("aarel", {"use_agent_attention": False}, "fusion.attention"),
    ],
)
def test_ablations_remove_their_module(encoder, architecture, variant, switches, gone):
    def has(model):
        return any(gone in name for name in model.head.state_dict())

    model = build_model(encoder, architecture, variant, **switches).train()
    assert has(build_model(encoder, architecture, variant)) and not has(model)
    assert model(**batch_of(model, HARD)).loss.isfinite()


@designs
def test_relabelling_moves_weights_with_their_names(fitted, architecture, variant):
    folder = fitted(architecture, variant)
    old = AutoModel.from_pretrained(folder)
    relations = ["works at", *(f"new {n}" for n in range(len(old.config.relations) - 1))]
    processor = type(old.processor).from_encoder(folder, relations=relations, entity_types=["PER", "NEW", "ORG"])
    new = old.with_labels(processor)
    assert new.config.relations == relations != old.config.relations
    before, labelled = old.state_dict(), 0
    for name, weight in new.state_dict().items():
        if "by_relation" in name or "by_type" in name:
            labels = "relations" if "by_relation" in name else "entity_types"
            was, now = getattr(old.config, labels), getattr(new.config, labels)
            labelled += 1
            for label, row in zip(now, weight[-len(now) :], strict=True):
                if label in was:
                    assert torch.equal(row, before[name][was.index(label) - len(was)])
                else:
                    assert not any(torch.equal(row, other) for other in before[name])
        else:
            assert torch.equal(weight, before[name])
    assert labelled >= 2


@designs
def test_reordering_the_labels_changes_no_triple(fitted, architecture, variant):
    old = AutoModel.from_pretrained(folder := fitted(architecture, variant))
    labels = {"relations": old.config.relations[::-1], "entity_types": old.config.entity_types[::-1]}
    new = old.with_labels(type(old.processor).from_encoder(folder, **labels))
    before, after = (pipeline("triple-extraction", model=model)(SIMPLE[2]["text"]) for model in (old, new))
    assert without_scores(after) == without_scores(before) != []


@designs
def test_relabelling_can_drop_and_add_entity_types(fitted, architecture, variant):
    folder = fitted(architecture, variant)
    typed = AutoModel.from_pretrained(folder)
    untyped = typed.with_labels(type(typed.processor).from_encoder(folder, relations=typed.config.relations))
    assert (untyped(**batch_of(untyped, SIMPLE)).loss.isfinite(), untyped.config.entity_types) == (True, [])
    assert untyped.with_labels(typed.processor).config.entity_types == ["LOC", "ORG", "PER"]


def test_loading_under_other_label_names_is_refused(fitted):
    renamed = [name.upper() for name in AutoConfig.from_pretrained(fitted()).relations]
    with pytest.raises(ValueError, match="with_labels"):
        AutoModel.from_pretrained(fitted(), relations=renamed)


def test_a_bare_encoder_is_not_loaded_as_a_trained_model(encoder):
    with pytest.raises(ValueError, match="from_encoder"):
        PreSpanForTripleExtraction.from_pretrained(encoder)


def test_a_mistyped_setting_is_refused(encoder):
    with pytest.raises(ValueError, match="no setting head_sise"):
        PreSpanForTripleExtraction.from_encoder(encoder, PreSpanProcessor.from_encoder(encoder, HARD), head_sise=8)


def test_the_saved_config_spells_out_every_setting_and_a_newer_format_is_refused(fitted, tmp_path):
    config = json.loads(Path(fitted(), "config.json").read_text())
    assert {"variant", "threshold", "head_dropout", "attention_heads", "format_version"} <= set(config)
    (tmp_path / "config.json").write_text(json.dumps(config | {"format_version": config["format_version"] + 1}))
    with pytest.raises(ValueError, match="Upgrade"):
        AutoConfig.from_pretrained(tmp_path)


def test_missing_weights_are_refused_not_left_random(fitted):
    with pytest.raises(ValueError, match="lacks"):
        AutoModel.from_pretrained(fitted(), variant="paper", ignore_mismatched_sizes=True)


@pytest.mark.parametrize("architecture", CLASSES)
def test_one_call_builds_a_model_from_an_encoder_and_labels(encoder, architecture):
    model_class, processor_class = CLASSES[architecture]
    model = model_class.from_encoder(encoder, relations=["born in", "works at"], entity_types=["PER"])
    assert (type(model.processor), model.config.relations) == (processor_class, ["born in", "works at"])
    assert model(**batch_of(model, SIMPLE)).loss > 0


def test_pushing_while_saving_uploads_the_processor_too(fitted, tmp_path, monkeypatch):
    hub = Mock()
    for module in ("transformers.modeling_utils", "transformers.utils.hub"):
        monkeypatch.setattr(f"{module}.hf_api", lambda: hub)
    monkeypatch.setattr("transformers.modeling_utils.create_and_tag_model_card", Mock())
    AutoModel.from_pretrained(fitted()).save_pretrained(str(tmp_path), push_to_hub=True, repo_id="team/model")
    uploaded = {operation.path_in_repo for operation in hub.create_commit.call_args.kwargs["operations"]}
    assert uploaded == {path.name for path in Path(fitted()).iterdir()}
