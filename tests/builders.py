"""Examples, tiny encoders and models for the tests. The sentences and their labels are model-written."""

import json
from pathlib import Path

import torch
from tokenizers import Tokenizer, decoders, models, normalizers, pre_tokenizers, processors, trainers
from transformers import AutoConfig, AutoModel, PreTrainedTokenizerFast

from triple_extraction import (
    AARelForTripleExtraction,
    AARelProcessor,
    PreSpanForTripleExtraction,
    PreSpanProcessor,
)

ROOT = Path(__file__).parents[1]
CORPORA = ROOT.parent / "shared" / "data"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
CLASSES = {
    "prespan": (PreSpanForTripleExtraction, PreSpanProcessor),
    "aarel": (AARelForTripleExtraction, AARelProcessor),
}
DESIGNS = [(architecture, variant) for architecture in CLASSES for variant in ("default", "paper")]
ENCODERS = {
    "bert": "wordpiece",
    "roberta": "bpe",
    "distilbert": "wordpiece",
    "modernbert": "bpe",
    "xlm-roberta": "unigram",
    "deberta-v2": "unigram",
}


def mention(text, name, kind=None, after=0):
    start = text.index(name, after)
    return {"text": name, "start": start, "end": start + len(name), "type": kind}


def example(text, *facts):
    """Facts are (subject, relation, object), and an entity is "name" or "name/TYPE", at its first occurrence."""
    triples = [
        {"subject": mention(text, *s.split("/")), "relation": relation, "object": mention(text, *o.split("/"))}
        for s, relation, o in facts
    ]
    return {"text": text, "triples": triples, "entities": []}


def strings_only(text, *facts):
    triples = [{"subject": {"text": s}, "relation": r, "object": {"text": o}} for s, r, o in facts]
    return {"text": text, "triples": triples}


def facts(triples):
    return sorted((t["subject"]["text"], t["relation"], t["object"]["text"]) for t in triples)


def without_scores(triples):
    plain = [{name: value for name, value in triple.items() if name != "score"} for triple in triples]
    return sorted(plain, key=lambda triple: json.dumps(triple, sort_keys=True))


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")
    return path


LONG_NAME = "Royal Society for the Encouragement of Arts, Manufactures and Commerce"
SIMPLE = [
    example("Ada was born in London.", ("Ada/PER", "born in", "London/LOC")),
    example("Paris is where Sand was born.", ("Sand/PER", "born in", "Paris/LOC")),
    example("Curie works at Sorbonne.", ("Curie/PER", "works at", "Sorbonne/ORG")),
    example("It rained all day."),
]
HARD = [
    *SIMPLE,
    example(
        "Anna leads Brix while Omar leads Corda.", ("Anna/PER", "leads", "Brix/ORG"), ("Omar/PER", "leads", "Corda/ORG")
    ),
    example(
        "Kant was born and died in Königsberg.", *[("Kant/PER", r, "Königsberg/LOC") for r in ("born in", "died in")]
    ),
    example("France contains Lyon.", ("France/LOC", "contains", "Lyon/LOC"), ("Lyon/LOC", "located in", "France/LOC")),
    example(
        "Ross works at Leeds Beckett University.",
        ("Ross/PER", "works at", "Leeds Beckett University/ORG"),
        ("Leeds Beckett University/ORG", "located in", "Leeds/LOC"),
    ),
    example(f"Shipley leads the {LONG_NAME}.", ("Shipley/PER", "leads", f"{LONG_NAME}/ORG")),
]


def build_tokenizer(kind):
    special = ["[CLS]", "[PAD]", "[SEP]", "[UNK]"]
    options = {"vocab_size": 300, "special_tokens": special, "show_progress": False}
    if kind == "wordpiece":
        tokenizer, trainer = Tokenizer(models.WordPiece(unk_token="[UNK]")), trainers.WordPieceTrainer(**options)
        tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    elif kind == "bpe":
        tokenizer = Tokenizer(models.BPE())
        trainer = trainers.BpeTrainer(initial_alphabet=pre_tokenizers.ByteLevel.alphabet(), **options)
        tokenizer.pre_tokenizer, tokenizer.decoder = pre_tokenizers.ByteLevel(False), decoders.ByteLevel()
    else:
        tokenizer, trainer = Tokenizer(models.Unigram()), trainers.UnigramTrainer(unk_token="[UNK]", **options)
        tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.NFKC(), pre_tokenizers.Metaspace()
    tokenizer.train_from_iterator([row["text"] for row in HARD] + ["abcdefghijklmnopqrstuvwxyz 0123456789"], trainer)
    tokenizer.post_processor = processors.TemplateProcessing(
        "[CLS] $A [SEP]", special_tokens=[("[CLS]", 0), ("[SEP]", 2)]
    )
    names = dict(zip(("cls_token", "pad_token", "sep_token", "unk_token"), special, strict=True))
    return PreTrainedTokenizerFast(tokenizer_object=tokenizer, **names)


def build_encoder(model_type, folder):
    """A random two-layer encoder of this architecture, saved with a tokenizer of its kind."""
    tokenizer = build_tokenizer(ENCODERS[model_type])
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 48}
    if model_type == "distilbert":
        sizes = {"dim": 32, "n_layers": 2, "n_heads": 2, "hidden_dim": 48}
    ids = {"pad_token_id": 1, "bos_token_id": 0, "eos_token_id": 2, "cls_token_id": 0, "sep_token_id": 2}
    torch.manual_seed(0)
    config = AutoConfig.for_model(model_type, vocab_size=len(tokenizer), max_position_embeddings=128, **sizes, **ids)
    AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def build_model(encoder, architecture="prespan", variant="default", examples=HARD, **settings):
    model_class, processor_class = CLASSES[architecture]
    torch.manual_seed(0)
    processor = processor_class.from_encoder(encoder, examples)
    return model_class.from_encoder(encoder, processor=processor, variant=variant, **{"head_size": 32} | settings)


def batch_of(model, examples):
    return model.processor.collate(model.processor.encode_dataset(examples))


def fit(model, examples, steps=250, rate=5e-3):
    """The plainest training loop, on one batch."""
    batch, optimizer = batch_of(model, examples), torch.optim.AdamW(model.parameters(), rate, fused=True)
    model.train()
    for step in range(steps):
        optimizer.param_groups[0]["lr"] = rate * min(1, (step + 1) / 10, 2 * (1 - step / steps))
        model(**batch).loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
        optimizer.zero_grad()
    return model.eval()


AWKWARD = [
    *("</script><script>alert(1)</script>", '<img src=x onerror="alert(1)">', "<!-- <b>bold", "<!-- scripts -->"),
    *("=1+2", "@SUM(A1)", "-2+3", "+cmd", "-5", "+1.5e3"),
    *('say "it\'s", then\\', "two\nlines", "a%20b/..#c", "🙂 北京", "bell\x07"),
]


def scored(row, score):
    return row | {"triples": [triple | {"score": score} for triple in row["triples"]]}


def awkward_rows():
    """Each awkward string as an entity, a type, a relation and a document's id."""
    rows = []
    for name in AWKWARD:
        text = f"🙂 {name} and target"
        triple = {"subject": mention(text, name, name, 2), "relation": name, "object": mention(text, "target")}
        rows.append(scored({"id": name, "text": text, "triples": [triple]}, 0.123456789))
    return rows
