"""What both models share: the encoder, the forward pass, building, relabelling, loading and saving."""

import copy
import os
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn
from transformers import PROCESSOR_MAPPING, AutoModel, AutoProcessor, PreTrainedModel, ProcessorMixin
from transformers import initialization as init
from transformers.dynamic_module_utils import custom_object_save

from .configuration_base import IS_REMOTE_CODE, TripleExtractionConfig
from .layers import Dropout
from .onednn import forget_packed
from .outputs import TripleExtractionOutput
from .packed import packed_states
from .spans import Tokens
from .supervision import Gold

HUB_ARGUMENTS = ("cache_dir", "force_download", "local_files_only", "revision", "subfolder", "token")


def labels_of(source: TripleExtractionConfig | ProcessorMixin) -> dict[str, list[str]]:
    return {"relations": list(source.relations), "entity_types": list(source.entity_types)}


def _refuse_missing_weights(name: str | os.PathLike[str], loading: dict[str, Any]) -> None:
    """transformers would leave them random."""
    if missing := sorted(key for key in loading["missing_keys"] if not key.startswith("pooler.")):
        raise ValueError(f"{name} lacks {len(missing)} of the weights that its config needs, such as {missing[0]}.")


def _reference(own: type) -> str:
    """How a config names a class in the code beside it."""
    return f"{own.__module__.rpartition('.')[2]}.{own.__name__}"


def _trainable_encoder(config: TripleExtractionConfig) -> nn.Module:
    encoder = AutoModel.from_config(config.text_config)
    if getattr(encoder, "pooler", None) is not None:
        encoder.pooler = None  # unused, and unused weights break distributed training
    for name, module in list(encoder.named_modules()):
        if type(module) is nn.Dropout:
            encoder.set_submodule(name, Dropout(module.p))
    return encoder


class TripleExtractionPreTrainedModel(PreTrainedModel):
    """An encoder under one of `heads`. It carries its processor, so that a saved folder is always complete."""

    config: TripleExtractionConfig
    heads: dict[str, type[nn.Module]]
    exported_encoder: Any = None  # the module that runs an export's encoder; the package supplies it
    base_model_prefix = "encoder"
    supports_gradient_checkpointing = True
    accepts_loss_kwargs = False
    _supports_sdpa = True
    _supports_flash_attn = True

    def __init__(self, config: TripleExtractionConfig) -> None:
        super().__init__(config)
        if config.exported and self.exported_encoder is None:
            raise ValueError("An int8 export needs the triple-extraction package: install it, and import it first.")
        self.encoder: Any = self.exported_encoder(config) if config.exported else _trainable_encoder(config)
        self.head: Any = self.heads[config.variant](config)
        self.processor: ProcessorMixin = None
        self.post_init()

    @classmethod
    def _can_set_attn_implementation(cls) -> bool:
        return True

    @torch.no_grad()
    def _init_weights(self, module: nn.Module) -> None:
        if isinstance(module, nn.Linear):
            init.uniform_(module.weight, -(module.in_features**-0.5), module.in_features**-0.5)
            if module.bias is not None:
                bias = torch.full_like(module.bias, getattr(module, "initial_bias", 0.0))
                bias[:1] += getattr(module, "initial_first_bias", 0.0)
                init.copy_(module.bias, bias)
        elif isinstance(module, nn.Embedding):
            init.normal_(module.weight, std=getattr(module, "initial_std", 0.02))
        elif isinstance(module, nn.LSTM):
            for parameter in module.parameters():
                init.uniform_(parameter, -(module.hidden_size**-0.5), module.hidden_size**-0.5)
        else:
            super()._init_weights(module)

    def get_input_embeddings(self) -> nn.Module:
        return self.encoder.get_input_embeddings()

    def set_input_embeddings(self, value: nn.Module) -> None:
        self.encoder.set_input_embeddings(value)

    def train(self, mode: bool = True) -> Self:
        if mode and not self.training:
            forget_packed(self)
        return super().train(mode)

    def encode(self, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        """The encoder's last hidden states, `[batch, tokens, width]`."""
        if self.config.exported:
            return self.encoder(input_ids, attention_mask)
        states = packed_states(self.encoder, input_ids, attention_mask)
        if states is None:
            states = self.encoder(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state
        return states

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor,
        start_mask: Tensor,
        end_mask: Tensor,
        labels: Tensor | None = None,
        entity_labels: Tensor | None = None,
        threshold: float | None = None,
    ) -> TripleExtractionOutput:
        """
        Args:
            input_ids: `[batch, tokens]`, padded on the right, as are the three masks.
            attention_mask: 1 for real tokens.
            start_mask: 1 where an entity may start.
            end_mask: 1 where an entity may end.
            labels: `[batch, triples, 6]`: subject start and end, relation, object start and end, and 1 to teach the
                triple or 0 merely not to punish it. Padded with -100.
            entity_labels: `[batch, entities, 4]`: start, end, type or -1, and the same flag.
            threshold: Overrides `config.threshold`.
        """
        states = self.encode(input_ids, attention_mask)
        tokens = Tokens(states, attention_mask.bool(), start_mask.bool(), end_mask.bool())
        loss = None
        if labels is not None:
            self.config.require_trainable()
            if entity_labels is None:
                raise ValueError("`labels` needs `entity_labels`: build batches with `processor.collate`.")
            loss = self.head.loss(tokens, Gold.from_labels(labels, entity_labels))
            if loss.requires_grad:
                forget_packed(self)  # a fused optimiser changes weights without a trace
            if self.training:
                return TripleExtractionOutput(loss=loss)
        # Decoding has new shapes in every batch, and in bf16 a CPU builds and keeps a kernel for each.
        with torch.autocast(states.device.type, enabled=False):
            tokens = replace(tokens, states=states.to(next(self.head.parameters()).dtype))
            found = self.head.decode(tokens, self.config.threshold if threshold is None else threshold)
        triples = torch.cat([found.subjects, found.relations[:, None], found.objects[:, 1:]], 1)
        return TripleExtractionOutput(loss=loss, triples=triples, scores=found.scores, entities=found.entities)

    @classmethod
    def from_encoder(
        cls, name: str | os.PathLike[str], processor: ProcessorMixin | None = None, **settings: Any
    ) -> Self:
        """
        A pretrained encoder under new heads. `settings` go to the config.

        The labels are the processor's. Without one, give `relations` and perhaps `entity_types`, and the model gets a
        processor with a general-purpose window.
        """
        labels = {key: settings.pop(key) for key in ("relations", "entity_types") if key in settings}
        if processor is None:
            processor = PROCESSOR_MAPPING[cls.config_class].from_encoder(name, **labels)
        elif labels:
            raise ValueError("Give either a processor or the labels.")
        if unknown := sorted(set(settings) - set(cls.config_class.__dataclass_fields__)):
            raise ValueError(f"{cls.config_class.__name__} has no setting {', '.join(unknown)}.")
        encoder, loading = AutoModel.from_pretrained(name, dtype=torch.float32, output_loading_info=True)
        _refuse_missing_weights(name, loading)
        if isinstance(encoder, TripleExtractionPreTrainedModel):
            encoder.config.require_trainable()
            settings.setdefault("base_model", encoder.config.base_model)
            encoder = encoder.encoder
        settings.setdefault("base_model", None if Path(name).exists() else str(name))
        if encoder.config.is_encoder_decoder:
            raise ValueError(f"{name} is an encoder-decoder model. Choose an encoder, such as BERT or RoBERTa.")
        if settings.get("variant") != "paper":
            settings.setdefault("max_span_words", processor.max_span_words)
        config = cls.config_class(text_config=copy.deepcopy(encoder.config), **labels_of(processor), **settings)
        config.text_config.name_or_path = config.base_model or ""  # a local path would be saved with the model
        if config.variant == "default":
            # On a CPU, dropout on attention weights is costly, and rules out the fused kernel.
            for key in ("attention_probs_dropout_prob", "attention_dropout"):
                if hasattr(config.text_config, key):
                    setattr(config.text_config, key, 0.0)
        model = cls(config)
        model.encoder.load_state_dict({k: v for k, v in encoder.state_dict().items() if not k.startswith("pooler.")})
        return model._carrying(processor)

    def _carrying(self, processor: ProcessorMixin) -> Self:
        """The processor reports entities that are too long, so it must know the limit that this model really has."""
        if self.config.max_span_words not in (None, processor.max_span_words):
            processor = copy.copy(processor)
            processor.max_span_words = self.config.max_span_words
        self.processor = processor
        return self

    def with_labels(self, processor: ProcessorMixin) -> Self:
        """
        A copy for the processor's labels. Each label that this model knows keeps its weights, wherever it now stands;
        new labels start fresh, and everything else is kept.
        """
        self.config.require_trainable()
        if processor.tokenizer.get_vocab() != self.processor.tokenizer.get_vocab():
            raise ValueError("The processor has another tokenizer than the model. Build it from the model's folder.")
        config = copy.deepcopy(self.config)
        config.update(labels_of(processor))
        if config.variant == "default":
            config.max_span_words = max(config.max_span_words, processor.max_span_words)
        model = type(self)(config)
        old_weights, old_labels = self.state_dict(), labels_of(self.config)
        for name, weight in model.state_dict().items():
            # Layers named by_relation* and by_type have one row per label, after any rows of their own.
            kind = "relations" if ".by_relation" in name else "entity_types" if ".by_type" in name else None
            if kind is None:
                weight.copy_(old_weights[name])
            elif name in old_weights:
                old, new = old_labels[kind] or [""], labels_of(config)[kind] or [""]  # "": an untyped entity
                own = len(weight) - len(new)
                weight[:own] = old_weights[name][:own]
                for label in set(old) & set(new):
                    weight[own + new.index(label)] = old_weights[name][own + old.index(label)]
        return model._carrying(processor)

    @classmethod
    def from_pretrained(cls, name: str | os.PathLike[str], *args: Any, **kwargs: Any) -> Any:
        hub = {key: kwargs[key] for key in HUB_ARGUMENTS if kwargs.get(key) is not None}
        processor = AutoProcessor.from_pretrained(name, trust_remote_code=IS_REMOTE_CODE, **hub)
        if not hasattr(processor, "relations"):
            raise ValueError(f"{name} is not a trained triple extractor. To start from an encoder, use `from_encoder`.")
        wants_info = kwargs.pop("output_loading_info", False)
        model, loading = super().from_pretrained(name, *args, output_loading_info=True, **kwargs)
        _refuse_missing_weights(name, loading)
        if labels_of(model.config) != labels_of(processor):
            raise ValueError(f"{name} was trained on other labels. Load it as it is, then call `with_labels`.")
        model.processor = processor
        return (model, loading) if wants_info else model

    def save_pretrained(
        self, save_directory: str | os.PathLike[str], is_main_process: bool = True, **kwargs: Any
    ) -> None:
        if self.processor is None:
            raise ValueError("This model has no processor and could not be loaded again. Set `model.processor` first.")
        if is_main_process:
            self._save_processor_and_code(save_directory)
        classes = {"AutoConfig": type(self.config), "AutoModel": type(self), "AutoProcessor": type(self.processor)}
        self.config.auto_map = {auto: _reference(own) for auto, own in classes.items()}
        task = {"impl": _reference(self.processor.pipeline_class), "pt": ["AutoModel"], "type": "text"}
        self.config.custom_pipelines = {"triple-extraction": task}
        try:
            super().save_pretrained(save_directory, is_main_process=is_main_process, **kwargs)
        finally:
            if not IS_REMOTE_CODE:
                del self.config.custom_pipelines

    def _save_processor_and_code(self, folder: str | os.PathLike[str]) -> None:
        self.processor.refuse_foreign_code(folder, self)
        self.processor.save_pretrained(os.fspath(folder))
        custom_object_save(self, folder)

    def _upload_modified_files(self, working_dir: str | os.PathLike[str], *args: Any, **kwargs: Any) -> Any:
        # `save_pretrained(push_to_hub=True)` uploads only what was written after it began.
        self._save_processor_and_code(working_dir)
        return super()._upload_modified_files(working_dir, *args, **kwargs)
