"""The processor that both architectures use."""

import inspect
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from transformers import AutoConfig, AutoTokenizer, BatchFeature, ProcessorMixin
from transformers.dynamic_module_utils import get_relative_import_files
from transformers.utils import PROCESSOR_NAME, logging

from .alignment import UNKNOWN_RELATION, Labels, Loss, align
from .findings import Findings
from .survey import survey
from .windows import Window, Windower
from .words import UnitSplitter

logger = logging.get_logger("transformers.triple_extraction")

Features = dict[str, list[Any]]
LABEL_WIDTHS = {"labels": 6, "entity_labels": 4}


class TripleExtractionProcessor(ProcessorMixin):
    """
    Turns texts and annotations into tensors, and a model's output into triples. Build it with `from_encoder`.

    Args:
        tokenizer: The encoder's fast tokenizer.
        relations: Relation names, in the order of the model's outputs.
        entity_types: Entity type names.
        window_tokens: Texts with more tokens are cut into windows.
        window_sentences: The most sentences in such a window.
        max_tokens: The most tokens that the encoder holds, besides its special ones.
        max_span_words: A span limit that suits the data; the default models adopt it.
        split_words: Whether entities may start and end inside words.
        has_offsets: Whether the data said which mentions a triple links. If not, a window gives each fact once.
    """

    pipeline_class: type  # saved with the processor's code
    _auto_class = "AutoProcessor"  # has `save_pretrained` copy that code

    def __init__(
        self,
        tokenizer: Any,
        relations: Sequence[str] = (),
        entity_types: Sequence[str] = (),
        window_tokens: int = 128,
        window_sentences: int = 4,
        max_tokens: int = 508,
        max_span_words: int = 32,
        split_words: bool = False,
        has_offsets: bool = True,
    ) -> None:
        super().__init__(tokenizer)
        self.relations = list(relations)
        self.entity_types = list(entity_types)
        self.window_tokens = min(window_tokens, max_tokens)
        self.window_sentences = window_sentences
        self.max_tokens = max_tokens
        self.max_span_words = max_span_words
        self.split_words = split_words
        self.has_offsets = has_offsets
        probe = tokenizer("a")
        word = probe.word_to_tokens(0)
        self._prefix, self._suffix = probe["input_ids"][: word.start], probe["input_ids"][word.end :]

    @classmethod
    def from_encoder(
        cls, name: str | os.PathLike[str], examples: Iterable[Mapping[str, Any]] | None = None, **settings: Any
    ) -> Self:
        """The encoder's tokenizer, with labels and window read from `examples`. `settings` override what was read."""
        tokenizer = AutoTokenizer.from_pretrained(name)
        config = AutoConfig.from_pretrained(name).get_text_config()
        # RoBERTa and its kin number their positions from 2.
        positions = min(tokenizer.model_max_length, getattr(config, "max_position_embeddings", 512) - 2)
        limit = settings.setdefault("max_tokens", positions - tokenizer.num_special_tokens_to_add())
        if examples is not None:
            settings = survey(list(examples), tokenizer, limit, settings.get("split_words", False)) | settings
        if not settings.get("relations"):
            raise ValueError("There are no relations to learn: pass examples that have triples, or `relations=[...]`.")
        return cls(tokenizer, **settings)

    def refuse_foreign_code(self, folder: str | os.PathLike[str], *others: object) -> None:
        """Saving copies our code and that of `others` into the folder, and may replace only an earlier model's."""
        earlier = Path(folder, PROCESSOR_NAME)
        if earlier.is_file() and b'"auto_map"' in earlier.read_bytes():
            return
        for source in (inspect.getfile(type(owner)) for owner in (self, *others) if owner.__module__ != "__main__"):
            for file in map(Path, [source, *get_relative_import_files(source)]):
                if (taken := Path(folder, file.name)).exists() and taken.read_bytes() != file.read_bytes():
                    raise FileExistsError(f"The model's code would replace {taken}. Save it in a folder of its own.")

    def save_pretrained(self, save_directory: str | os.PathLike[str], *args: Any, **kwargs: Any) -> Any:
        self.refuse_foreign_code(save_directory)
        return super().save_pretrained(os.fspath(save_directory), *args, **kwargs)

    @property
    def model_input_names(self) -> list[str]:
        return ["input_ids", "attention_mask", "start_mask", "end_mask"]

    def windower(self) -> Windower:
        """A function from a text to its windows. It remembers the words it has tokenised, so keep it for many texts."""
        split = UnitSplitter(self.tokenizer, self.max_tokens, self.split_words)
        return Windower(split, self.window_tokens, self.window_sentences, self.max_tokens)

    def __call__(self, text: str | Sequence[str], return_tensors: str = "pt") -> "EncodedTexts":
        """One batch for the model, with a row per window. `post_process_triples` turns its output into triples."""
        texts, windower = [text] if isinstance(text, str) else list(text), self.windower()
        windows = [(index, window) for index, one in enumerate(texts) for window in windower(checked_text(one, index))]
        batch = EncodedTexts(self.collate([self.encode_window(w) for _, w in windows or [(0, [])]]), return_tensors)
        batch.texts, batch.windows = texts, windows
        return batch

    def _token_edges(self, window: Window) -> list[int]:
        """The position of each unit's first token, and the position after the last unit."""
        return list(accumulate((len(unit.ids) for unit in window), initial=len(self._prefix)))

    def encode_window(self, window: Window, labels: Labels | None = None) -> Features:
        ids = [*self._prefix, *(token for unit in window for token in unit.ids), *self._suffix]
        edges = self._token_edges(window)
        first = {unit.start: edge for unit, edge in zip(window, edges, strict=False)}
        last = {unit.end: edge - 1 for unit, edge in zip(window, edges[1:], strict=True)}
        start_mask, end_mask = [0] * len(ids), [0] * len(ids)
        for start, end in zip(first.values(), last.values(), strict=True):
            start_mask[start] = end_mask[end] = 1
        features: Features = {"input_ids": ids, "start_mask": start_mask, "end_mask": end_mask}
        if labels is not None:
            relations = {name: index for index, name in enumerate(self.relations)}
            types: dict[str | None, int] = {name: index for index, name in enumerate(self.entity_types)}
            features["labels"] = [
                [first[s.start], last[s.end], relations[name], first[o.start], last[o.end], int(taught)]
                for (s, name, o), taught in labels.triples.items()
                if name in relations
            ]
            features["entity_labels"] = [
                [first[span.start], last[span.end], types.get(kind, -1), int(taught)]
                for span, (taught, kind) in labels.entities.items()
            ]
        return features

    def encode_example(self, example: Mapping[str, Any], windower: Windower) -> tuple[list[Features], list[Loss]]:
        """The training features of each window of one example, and the annotations that none of them teaches."""
        windows = list(windower(example["text"]))
        labels, losses = align(example, windows, self.max_span_words)
        lost = {id(loss.annotation) for loss in losses}
        unknown = [t for t in example["triples"] if t["relation"] not in self.relations and id(t) not in lost]
        features = [self.encode_window(*pair) for pair in zip(windows, labels, strict=True)]
        return features, losses + [Loss(triple, UNKNOWN_RELATION) for triple in unknown]

    def encode_dataset(self, examples: Iterable[Mapping[str, Any]]) -> list[Features]:
        """Training features for `Trainer`, one item per window. Logs a warning if annotations cannot be learnt."""
        windower = self.windower()
        encoded = [self.encode_example(example, windower) for example in examples]
        if reasons := Counter(loss.reason for _, losses in encoded for loss in losses):
            counts = ", ".join(f"{count} {reason}" for reason, count in reasons.most_common())
            logger.warning(f"Some annotations cannot be learnt: {counts}. `triple-extraction inspect` lists them.")
        return [window for features, _ in encoded for window in features]

    def collate(self, features: Sequence[Features]) -> dict[str, torch.Tensor]:
        """Pad features into one batch."""
        length = min(max(map(padded_length, features)), self.max_tokens)

        def pad(rows: list[list[Any]], value: int, *width: int) -> torch.Tensor:
            padded = np.full((len(rows), max(0 if width else length, *map(len, rows)), *width), value, dtype=np.int64)
            for target, row in zip(padded, rows, strict=True):
                if len(row):
                    target[: len(row)] = row
            return torch.from_numpy(padded)

        batch = {
            "input_ids": pad([item["input_ids"] for item in features], self.tokenizer.pad_token_id or 0),
            "attention_mask": pad([[1] * len(item["input_ids"]) for item in features], 0),
        }
        for name in ("start_mask", "end_mask"):
            batch[name] = pad([item[name] for item in features], 0)
        for name, width in LABEL_WIDTHS.items():
            if name in features[0]:
                batch[name] = pad([item[name] for item in features], -100, width)
        return batch

    def read_output(self, output: Mapping[str, torch.Tensor], windows: Sequence[tuple[str, Window]]) -> list[Findings]:
        """What the model found in each row of a batch. `windows` gives each row's text and window."""
        edges = [self._token_edges(window) for _, window in windows]

        def mention(row: int, first: int, last: int, kind: int) -> dict[str, Any]:
            text, window = windows[row]
            start, end = window[edges[row].index(first)].start, window[edges[row].index(last + 1) - 1].end
            return {
                "text": text[start:end],
                "start": start,
                "end": end,
                "type": None if kind < 0 else self.entity_types[kind],
            }

        found = [Findings() for _ in windows]
        facts = set()
        order = output["scores"].argsort(descending=True, stable=True)
        for (row, *cells), score in zip(
            output["triples"][order].tolist(), output["scores"][order].tolist(), strict=True
        ):
            subject, relation, target = mention(row, *cells[:3]), self.relations[cells[3]], mention(row, *cells[4:])
            fact = (row, subject["text"], relation, target["text"])
            if self.has_offsets or fact not in facts:
                facts.add(fact)
                found[row].add_triple({"subject": subject, "relation": relation, "object": target, "score": score})
        for cells in output["entities"].tolist():
            found[cells[0]].add_entity(mention(*cells))
        return found

    def post_process_triples(
        self, output: Mapping[str, torch.Tensor], inputs: "EncodedTexts"
    ) -> list[list[dict[str, Any]]]:
        """The triples of each text that was given to `processor(...)`."""
        merged = [Findings() for _ in inputs.texts]
        found = self.read_output(output, [(inputs.texts[index], window) for index, window in inputs.windows])
        for (index, _), findings in zip(inputs.windows, found, strict=True):
            merged[index].merge(findings)
        return [findings.triples for findings in merged]


class EncodedTexts(BatchFeature):
    """A batch that remembers its texts, and which text and window each row came from."""

    texts: list[str]
    windows: list[tuple[int, Window]]


def padded_length(features: Features) -> int:
    """Few distinct lengths, since a CPU keeps a kernel for each shape: steps of 4 tokens, and wider ones from 64."""
    length = len(features["input_ids"])
    step = max(4, 2 ** length.bit_length() // 16)
    return -(-length // step) * step


def checked_text(text: object, position: int) -> str:
    if not isinstance(text, str):
        raise TypeError(f"The input at position {position} is {type(text).__name__}, not a string: {text!r:.60}")
    return text
