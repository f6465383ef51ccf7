"""`pipeline("triple-extraction")`."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import torch
from transformers import Pipeline

from .findings import Findings
from .precision import has_native_bf16
from .processing_base import Features, checked_text, padded_length
from .windows import Window

POOL = 1024  # windows that are sorted by length together; bounds memory and the wait for a stream's first result
CPU_BATCH_TOKENS, GPU_BATCH_TOKENS = 1024, 16384

Progress = Callable[[int], object]


@dataclass
class _Text:
    text: str
    findings: Findings = field(default_factory=Findings)


@dataclass(frozen=True)
class _Job:
    owner: _Text
    window: Window
    features: Features
    new_characters: int


class TripleExtractionPipeline(Pipeline):
    """
    Extracts triples from texts of any length.

    ```python
    >>> extract = pipeline("triple-extraction", model="runs/my-model")
    >>> extract("Ada Lovelace was born in London.")
    [{'subject': {'text': 'Ada Lovelace', 'start': 0, 'end': 12, 'type': 'PER'}, 'relation': 'place of birth',
      'object': {'text': 'London', 'start': 25, 'end': 31, 'type': 'LOC'}, 'score': 0.98}]
    ```

    A string gives a list of triples, and a list or tuple gives a list of those. Any other iterable (a generator, a
    dataset with a `text` column, a column) gives an iterator, in input order.

    Args:
        threshold: The lowest score to return. By default the model's own, chosen on validation data.
        batch_size: Windows per batch. By default, as many as fit a token budget.
        return_entities: Give `{"triples": [...], "entities": [...]}` for each text.
        progress: When calling. Called after each batch with the number of characters that it finished.
        dtype: When building the pipeline. By default bf16 arithmetic, on fp32 weights, where the hardware has it.
    """

    _load_processor = False  # the model carries it
    _load_tokenizer = False
    _load_image_processor = False
    _load_video_processor = False
    _load_feature_extractor = False

    def __init__(self, model: Any, processor: Any = None, dtype: Any = None, **kwargs: Any) -> None:
        processor = getattr(model, "processor", None) if processor is None else processor
        if not hasattr(processor, "read_output"):
            raise ValueError(f"{model.name_or_path or type(model).__name__} is not a trained triple extraction model.")
        kwargs.pop("local_files_only", None)
        super().__init__(model=model, processor=processor, **kwargs)
        if dtype == "auto":
            dtype = torch.bfloat16 if has_native_bf16(self.device) else None
        reduced = dtype in (torch.bfloat16, torch.float16) and model.dtype == torch.float32
        self.autocast_dtype = dtype if reduced else None

    def _sanitize_parameters(
        self, threshold: float | None = None, return_entities: bool | None = None, **unknown: Any
    ) -> tuple[dict[str, Any], dict[str, Any], dict[str, Any]]:
        if unknown:
            raise TypeError(f"The triple-extraction pipeline has no argument {', '.join(unknown)}.")
        if threshold is not None and not 0 <= threshold <= 1:
            raise ValueError(f"threshold must be between 0 and 1, not {threshold}.")
        forward = {} if threshold is None else {"threshold": threshold}
        return {}, forward, {} if return_entities is None else {"return_entities": return_entities}

    def __call__(
        self, inputs: Any, batch_size: int | None = None, progress: Progress | None = None, **kwargs: Any
    ) -> Any:
        _, forward, post = self._sanitize_parameters(**kwargs)
        batch_size = self._batch_size if batch_size is None else batch_size
        if batch_size is not None and batch_size < 1:
            raise ValueError(f"batch_size must be at least 1, not {batch_size}.")
        if getattr(inputs, "ndim", 1) == 2:  # a data frame would give its column names
            inputs = inputs["text"]
        single = isinstance(inputs, str | bytes | Mapping) or not (
            isinstance(inputs, Iterable) or hasattr(inputs, "__len__")
        )
        texts = (_text_of(item, position) for position, item in enumerate([inputs] if single else inputs))
        whole = single or isinstance(inputs, list | tuple)
        found = self._stream(list(texts) if whole else texts, batch_size, self._forward_params | forward, progress)
        results = (self.postprocess(findings, **self._postprocess_params | post) for findings in found)
        return next(results) if single else list(results) if whole else results

    def _stream(
        self, texts: Iterable[str], batch_size: int | None, forward: dict[str, Any], progress: Progress | None
    ) -> Iterator[Findings]:
        windower = self.processor.windower()
        waiting: deque[_Text] = deque()
        pool: list[_Job] = []

        def drain() -> Iterator[Findings]:
            for jobs in self._batches(pool, batch_size):
                output = self.forward(self.preprocess([job.features for job in jobs]), **forward)
                found = self.processor.read_output(output, [(job.owner.text, job.window) for job in jobs])
                for job, findings in zip(jobs, found, strict=True):
                    job.owner.findings.merge(findings)
                if progress is not None:
                    progress(sum(job.new_characters for job in jobs))
            pool.clear()
            while waiting:
                yield waiting.popleft().findings

        for text in texts:
            current, read = _Text(text), 0
            for window in windower(text):
                pool.append(_Job(current, window, self.processor.encode_window(window), window[-1].end - read))
                read = window[-1].end
                if len(pool) >= POOL:
                    yield from drain()
            waiting.append(current)
            if len(waiting) >= POOL:
                yield from drain()
        yield from drain()

    def _batches(self, pool: list[_Job], batch_size: int | None) -> Iterator[list[_Job]]:
        budget = CPU_BATCH_TOKENS if self.device.type == "cpu" else GPU_BATCH_TOKENS
        jobs = sorted(pool, key=lambda job: -len(job.features["input_ids"]))
        start = 0
        while start < len(jobs):
            size = batch_size or max(1, budget // padded_length(jobs[start].features))
            yield jobs[start : start + size]
            start += size

    def preprocess(self, features: list[Features]) -> dict[str, torch.Tensor]:
        return self.processor.collate(features)

    def _forward(self, batch: dict[str, torch.Tensor], threshold: float | None = None) -> dict[str, torch.Tensor]:
        training = self.model.training
        if training:
            self.model.eval()
        try:
            with torch.autocast(self.device.type, self.autocast_dtype, enabled=self.autocast_dtype is not None):
                return dict(self.model(**batch, threshold=threshold))
        finally:
            if training:
                self.model.train()

    def postprocess(self, findings: Findings, return_entities: bool = False) -> Any:
        return {"triples": findings.triples, "entities": findings.entities} if return_entities else findings.triples

    def save_pretrained(self, save_directory: str | os.PathLike[str], **kwargs: Any) -> None:
        self.model.save_pretrained(save_directory, **kwargs)


def _text_of(item: Any, position: int) -> str:
    return checked_text(item["text"] if isinstance(item, Mapping) and "text" in item else item, position)
