"""Gold to labels to decoding: the default heads, with each classifier's answer replaced by what the labels teach."""

from contextlib import ExitStack

import pytest
import torch
from builders import CLASSES, HARD, build_model, example, facts
from transformers import AutoConfig

from triple_extraction import load_triples
from triple_extraction.modeling.supervision import RIGHT, Gold


def answer_from_labels(head, batch, stack):
    gold = Gold.from_labels(batch["labels"], batch["entity_labels"])
    taught = gold.verdicts == RIGHT
    subjects, relations, objects = gold.subjects.key[taught], gold.relations[taught], gold.objects.key[taught]
    entities = gold.entities.key[gold.entity_verdicts == RIGHT]
    by_relation = torch.nn.functional.one_hot(relations, len(head.config.relations)).float()

    def logits(truth):
        return torch.where(truth > 0, 20.0, -20.0)

    def replace(module, answer):
        stack.enter_context(module.register_forward_hook(lambda _, inputs, output: answer(output, *inputs)))

    def pairs(_, __, spans, left, right):
        return logits(((spans.key[left, None] == subjects) & (spans.key[right, None] == objects)).float() @ by_relation)

    def tags(output, _, __, spans, subject, relation, ___):
        query, target, _ = output
        same = (spans.key[subject[query], None] == subjects) & (spans.key[target, None] == objects)
        return query, target, 2 * logits((same & (relation[query, None] == relations)).any(1))

    if head.config.model_type == "prespan":
        replace(head.entity.classifier, lambda _, __, spans: logits(torch.isin(spans.key, entities))[:, None])
        replace(head.relation.classifier, pairs)
    else:
        roles = (subjects, entities)
        replace(head.span_tagger, lambda _, __, s: logits(torch.stack([torch.isin(s.key, role) for role in roles], 1)))
        replace(head.ranker, lambda *given: logits((given[-1].key[:, None] == subjects).float() @ by_relation))
        replace(head.object_tagger, tags)


def round_trip(model, rows):
    processor, windower, found = model.processor, model.processor.windower(), []
    for start in range(0, len(rows), 64):
        part = rows[start : start + 64]
        batch = processor.collate([window for row in part for window in processor.encode_example(row, windower)[0]])
        inputs = processor([row["text"] for row in part])
        with ExitStack() as stack, torch.no_grad():
            answer_from_labels(model.head, batch, stack)
            found += processor.post_process_triples(model(**inputs), inputs)
    return found


@pytest.mark.parametrize("architecture", CLASSES)
def test_hard_cases_and_any_number_of_facts_are_represented(encoder, architecture):
    crowded = example("a b c d e f", *((s, f"r{n}", o) for s in "abc" for o in "abcdef" for n in range(15)))
    rows = [*HARD, crowded]
    found = round_trip(build_model(encoder, architecture, examples=rows).eval(), rows)
    assert [facts(triples) for triples in found] == [facts(row["triples"]) for row in rows]


@pytest.mark.parametrize("architecture", CLASSES)
@pytest.mark.parametrize("corpus", ["WebNLG", "WebNLG-star", "NYT", "NYT-star", "CoNLL04", "SciERC"])
def test_public_corpora_are_represented(corpora, corpus, architecture):
    model_class, processor_class = CLASSES[architecture]
    name, folder = "google-bert/bert-base-cased", corpora / corpus
    rows = list(load_triples(folder / "test_triples.json"))
    relations = sorted({triple["relation"] for row in rows for triple in row["triples"]})
    training = load_triples(folder, "validation" if "NYT" in corpus else "train")
    processor = processor_class.from_encoder(name, training, relations=relations, entity_types=[])
    tiny = AutoConfig.from_pretrained(name, hidden_size=8, num_hidden_layers=0, num_attention_heads=1)
    sizes = {"head_size": 8, "max_span_words": processor.max_span_words}
    model = model_class(model_class.config_class(text_config=tiny, relations=relations, **sizes)).eval()
    model.processor = processor

    found = {(n, *fact) for n, triples in enumerate(round_trip(model, rows)) for fact in facts(triples)}
    gold = {(n, *fact) for n, row in enumerate(rows) for fact in facts(row["triples"])}
    present = {(n, s, r, o) for n, s, r, o in gold if s in rows[n]["text"] and o in rows[n]["text"]}
    assert found <= gold
    assert len(found) >= 0.999 * len(present)
