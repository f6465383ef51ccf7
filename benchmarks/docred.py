"""Re-DocRED as the starter model uses it: sentences to learn from, and whole documents to be scored on."""

from collections.abc import Mapping, Sequence
from typing import Any

from triple_extraction import load_triples

Record = dict[str, Any]


def sentences(document: Record, names: Mapping[str, str]) -> list[Record]:
    """One record a sentence, in DocRED's layout, with the facts whose two entities it mentions."""
    records = []
    for number, words in enumerate(document["sents"]):
        here = [[m | {"sent_id": 0} for m in entity if m["sent_id"] == number] for entity in document["vertexSet"]]
        kept = {old: new for new, old in enumerate(index for index, mentions in enumerate(here) if mentions)}
        facts = [
            {"h": kept[fact["h"]], "r": names[fact["r"]], "t": kept[fact["t"]]}
            for fact in document["labels"]
            if fact["h"] in kept and fact["t"] in kept
        ]
        records.append({"sents": [words], "vertexSet": [here[index] for index in kept], "labels": facts})
    return records


def score_documents(extractor: Any, documents: Sequence[Record], names: Mapping[str, str]) -> dict[str, float]:
    """
    Scores over the facts whose two entities share a sentence. Any mention of an entity is right, and a fact counts
    once a document. Every other prediction is wrong, even a true fact whose entities share no sentence.
    """
    correct = predicted = gold = 0
    for document, row in zip(documents, load_triples(documents), strict=True):
        homes = [{mention["sent_id"] for mention in entity} for entity in document["vertexSet"]]
        wanted = {(f["h"], names[f["r"]], f["t"]) for f in document["labels"] if homes[f["h"]] & homes[f["t"]]}
        owners = [index for index, entity in enumerate(document["vertexSet"]) for _ in entity]
        entity_at = {(m["start"], m["end"]): owner for m, owner in zip(row["entities"], owners, strict=True)}
        found = set()
        for triple in extractor(row["text"]):
            subject, target = (
                entity_at.get((mention["start"], mention["end"]), mention["text"])
                for mention in (triple["subject"], triple["object"])
            )
            found.add((subject, triple["relation"], target))
        correct, predicted, gold = correct + len(found & wanted), predicted + len(found), gold + len(wanted)
    return {
        "precision": correct / max(1, predicted),
        "recall": correct / max(1, gold),
        "f1": 2 * correct / max(1, predicted + gold),
        "correct": correct,
        "predicted": predicted,
        "gold": gold,
    }
