"""A `Trainer` that takes `load_triples` datasets and needs no hyperparameter."""

import time
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import torch
from accelerate.utils import gather_object
from huggingface_hub import HfApi
from transformers import Trainer, TrainingArguments
from transformers.trainer import TRAINING_ARGS_NAME
from transformers.trainer_utils import IntervalStrategy, TrainOutput
from transformers.utils import logging

from ..evaluation.matching import Triples
from ..evaluation.scoring import micro_scores, score_triples
from ..hub.card import card_name, model_card
from ..hub.push import open_repository, upload_model
from ..modeling.modeling_base import TripleExtractionPreTrainedModel, labels_of
from ..processing.pipeline import TripleExtractionPipeline
from .arguments import TripleTrainingArguments, resolve
from .folder import last_checkpoint, refuse_finished
from .joining import JoinedWindows, lengths_of
from .sampling import SimilarLengthSampler, TellEpoch, hold_out
from .threshold import CANDIDATES, best_threshold

logger = logging.get_logger("transformers.triple_extraction")

Dataset = Iterable[Mapping[str, Any]]

REPORTED = (
    "num_train_epochs",
    "per_device_train_batch_size",
    "world_size",
    "learning_rate",
    "head_learning_rate",
    "freeze",
    "join_sentences",
    "bf16",
    "seed",
)


class TripleExtractionTrainer(Trainer):
    """
    Adds per-module learning rates, triple F1, best-checkpoint selection and a decision threshold to `Trainer`.

    Args:
        model: From `from_encoder`, `from_pretrained` or `with_labels`. It carries its processor.
        args: `TripleTrainingArguments`, whose defaults follow the data. Plain `TrainingArguments` are used as they are.
        train_dataset: From `load_triples`.
        eval_dataset: The same. Without it, a seeded tenth of the training data serves, if `args` ask for evaluation.
    """

    def __init__(
        self,
        model: TripleExtractionPreTrainedModel,
        args: TrainingArguments | None = None,
        train_dataset: Dataset | None = None,
        eval_dataset: Dataset | None = None,
        **kwargs: Any,
    ) -> None:
        processor = kwargs.pop("processing_class", None) or model.processor
        if processor is None or labels_of(processor) != labels_of(model.config):
            raise ValueError("The model needs a processor with the same labels. Use `model.with_labels(processor)`.")
        model.config.require_trainable()
        model.processor = processor
        args = args or TripleTrainingArguments()
        examples = [] if train_dataset is None else list(train_dataset)
        validation = [] if eval_dataset is None else list(eval_dataset)
        if eval_dataset is None and args.eval_strategy != IntervalStrategy.NO:
            examples, validation = hold_out(examples, args.seed)
        features = processor.encode_dataset(examples)
        if train_dataset is not None and not any(row[-1] for window in features for row in window["labels"]):
            raise ValueError(
                "The training data has no triple that can be learnt. `triple-extraction inspect` says why."
            )
        args = resolve(args, model.config, lengths_of(features), processor.max_tokens)
        if not validation:
            args.eval_strategy = IntervalStrategy.NO
            args.load_best_model_at_end, args.metric_for_best_model = False, None
        self.card_metadata: dict[str, Any] = {}
        self.hub_model_id: str | None = None
        self.examples_seen = len(examples)
        self.support = Counter(triple["relation"] for example in examples for triple in example["triples"])
        frozen = {"encoder": model.encoder, "word_embeddings": model.get_input_embeddings()}.get(args.freeze)
        if frozen is not None:
            frozen.requires_grad_(False)
        kwargs.setdefault("data_collator", processor.collate)
        super().__init__(
            model=model,
            args=args,
            train_dataset=JoinedWindows(features) if features else None,
            eval_dataset=validation or None,
            processing_class=processor,
            **kwargs,
        )
        self.add_callback(TellEpoch)

    def create_optimizer(self, model: Any = None) -> torch.optim.Optimizer:
        if self.optimizer is None:  # type: ignore[has-type]
            model = self.accelerator.unwrap_model(self.model if model is None else model)
            rates = {"encoder.": self.args.learning_rate, "head.relation.": self.args.relation_learning_rate}
            groups: dict[tuple[float, float], list[torch.Tensor]] = {}
            for name, weight in model.named_parameters():
                rate = next((rates[part] for part in rates if name.startswith(part)), self.args.head_learning_rate)
                if weight.requires_grad:
                    groups.setdefault((rate, self.args.weight_decay * (weight.ndim > 1)), []).append(weight)
            kind, options = self.optimizer_cls_and_kwargs or self.get_optimizer_cls_and_kwargs(self.args, model)
            self.optimizer = kind(
                [{"params": weights, "lr": rate, "weight_decay": decay} for (rate, decay), weights in groups.items()],
                **options,
            )
        return self.optimizer

    def _get_train_sampler(self, train_dataset: Any = None) -> Any:
        if self.args.train_sampling_strategy != "group_by_length":
            return super()._get_train_sampler(train_dataset)
        lengths = lengths_of(self.train_dataset.windows)
        seed = self.args.seed if self.args.data_seed is None else self.args.data_seed
        join_within = self.processing_class.max_tokens if self.args.join_sentences else 0
        return SimilarLengthSampler(lengths, self.args.train_batch_size * self.args.world_size, seed, join_within)

    def _determine_best_metric(self, metrics: dict[str, float], trial: Any) -> bool:
        # On a small validation set ties are common, and the longer-trained model is the better one.
        name = "eval_" + (self.args.metric_for_best_model or "").removeprefix("eval_")
        if name in metrics and metrics[name] == self.state.best_metric:
            self.state.best_metric = None
        return super()._determine_best_metric(metrics, trial)

    def _extract(self, dataset: Dataset, threshold: float | None = None) -> tuple[list[Triples], list[Triples]]:
        """Predicted and gold triples through the pipeline. Each process takes its share, and all get everything."""
        examples = list(dataset)
        share = examples[self.args.process_index :: self.args.world_size]
        dtype = torch.bfloat16 if self.args.bf16 else None
        extractor = TripleExtractionPipeline(
            self.accelerator.unwrap_model(self.model), dtype=dtype, device=self.args.device
        )
        found = gather_object(extractor([example["text"] for example in share], threshold=threshold))
        places = gather_object(list(range(len(examples)))[self.args.process_index :: self.args.world_size])
        by_place = dict(zip(places, found, strict=True))
        return [by_place[place] for place in range(len(examples))], [example["triples"] for example in examples]

    def evaluate(
        self, eval_dataset: Dataset | None = None, ignore_keys: list[str] | None = None, metric_key_prefix: str = "eval"
    ) -> dict[str, float]:
        """Exact-match precision, recall and F1 at the model's threshold, which this never changes."""
        dataset = self.eval_dataset if eval_dataset is None else eval_dataset
        if dataset is None:
            raise ValueError("There is no validation data: pass `eval_dataset`.")
        started = time.perf_counter()
        predictions, references = self._extract(dataset)
        scores = micro_scores(predictions, references)
        metrics = {name: scores[name] for name in ("precision", "recall", "f1")}
        if self.compute_metrics is not None:
            metrics |= self.compute_metrics((predictions, references))
        metrics["runtime"] = round(time.perf_counter() - started, 2)
        metrics = {f"{metric_key_prefix}_{name}": value for name, value in metrics.items()}
        self.log(metrics)
        self.control: Any = self.callback_handler.on_evaluate(self.args, self.state, self.control, metrics)
        return metrics

    def predict(self, test_dataset: Dataset, *_: Any, **__: Any) -> list[Triples]:
        """The triples of each example, in order."""
        return self._extract({"triples": [], **example} for example in test_dataset)[0]

    def train(self, resume_from_checkpoint: str | bool | None = None, **kwargs: Any) -> TrainOutput:
        """Train, load the best checkpoint, and set `model.config.threshold` from the validation data."""
        output = Path(self.args.output_dir)
        if not self.args.overwrite:
            refuse_finished(output)
        if resume_from_checkpoint is True:
            resume_from_checkpoint = last_checkpoint(output)
            if resume_from_checkpoint is None:
                raise FileNotFoundError(f"{output} has no complete checkpoint to resume from.")
        encoder = self.model.encoder
        attention = encoder.config._attn_implementation
        if self.args.device.type == "cpu" and self.args.bf16:
            encoder.set_attn_implementation("eager")  # the fused CPU kernel's backward pass is slow in bf16
        try:
            result = super().train(resume_from_checkpoint, **kwargs)
        finally:
            encoder.set_attn_implementation(attention)
        self.model.eval()
        if self.eval_dataset is not None and self.model.config.variant == "default":
            self.model.config.threshold = best_threshold(*self._extract(self.eval_dataset, min(CANDIDATES)))
        if self.state.best_metric == 0:
            logger.warning(
                f"Validation F1 is still 0 after {self.state.global_step} updates. The heads start out silent and need "
                "a few hundred: train for more epochs, and check with `triple-extraction inspect` that the training "
                "and validation data share their relations."
            )
        if self.args.push_to_hub:
            self.push_to_hub()
        return result

    def summary(self) -> dict[str, Any]:
        """What a model card says of this run. It holds no text of the data, and no path."""
        settings = {name: getattr(self.args, name) for name in REPORTED}
        scores = None if self.eval_dataset is None else score_triples(*self._extract(self.eval_dataset))
        return {"examples": self.examples_seen, "support": dict(self.support), "settings": settings, "scores": scores}

    def create_model_card(self, model_name: str | None = None, **metadata: Any) -> None:
        """Write the card into `output_dir`. `metadata` such as `language`, `license` and `datasets` goes into it."""
        self._write_card(Path(self.args.output_dir), metadata)

    def _write_card(self, folder: Path, metadata: dict[str, Any]) -> None:
        self.card_metadata |= {name: value for name, value in metadata.items() if value is not None}
        summary = self.summary() | {"metadata": self.card_metadata}
        if self.args.should_save:
            model_card(self.model, summary).save(folder / card_name(folder))

    def save_model(self, output_dir: str | None = None, _internal_call: bool = False) -> None:
        """Save a complete folder with its card. Of several processes, all must call it."""
        folder = Path(output_dir or self.args.output_dir)
        super().save_model(str(folder), _internal_call=True)
        if self.args.should_save:
            (folder / TRAINING_ARGS_NAME).unlink(missing_ok=True)  # a pickle, with paths and perhaps a token in it
        if not _internal_call:
            self._write_card(folder, {})
            if self.args.push_to_hub:
                self.upload(folder)

    def init_hf_repo(self, token: str | None = None, private: bool | None = None) -> None:
        if self.is_world_process_zero():
            name = self.args.hub_model_id or Path(self.args.output_dir).absolute().name
            public = (self.args.hub_private_repo if private is None else private) is False
            self.hub_model_id = open_repository(name, public, token or self.args.hub_token)

    def push_to_hub(
        self,
        commit_message: str | None = "End of training",
        blocking: bool = True,
        token: str | None = None,
        revision: str | None = None,
        private: bool | None = None,
        **metadata: Any,
    ) -> Any:
        """Save into `output_dir`, then upload the model and its card alone. A new repository is private by default."""
        self.save_model(_internal_call=True)
        self.create_model_card(**metadata)
        if self.hub_model_id is None:
            self.init_hf_repo(token, private)
        return self.upload(Path(self.args.output_dir), commit_message, token, revision, blocking)

    def upload(
        self,
        folder: Path,
        message: str | None = None,
        token: str | None = None,
        revision: str | None = None,
        blocking: bool = True,
    ) -> Any:
        if not self.is_world_process_zero():
            return None
        options = {"token": token or self.args.hub_token, "revision": revision or self.args.hub_revision}
        job = partial(upload_model, folder, str(self.hub_model_id), commit_message=message, **options)
        return job() if blocking else HfApi().run_as_future(job)

    def _push_from_checkpoint(self, checkpoint_folder: str) -> None:
        """Whatever the strategy, optimiser state stays here. A failed upload does not end the training."""
        if self.args.hub_strategy != "end":
            try:
                self.upload(Path(checkpoint_folder), f"Training in progress, step {self.state.global_step}")
            except OSError as error:
                logger.warning(str(error))
