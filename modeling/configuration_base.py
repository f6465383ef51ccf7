"""The settings that both architectures share."""

from dataclasses import field
from typing import Any

from transformers import AutoConfig, PreTrainedConfig
from transformers.configuration_utils import SubConfigSpec
from transformers.utils import TRANSFORMERS_DYNAMIC_MODULE_NAME

FORMAT_VERSION = 2
VARIANTS = ("default", "paper")
BY_VARIANT: Any = None
IS_REMOTE_CODE = __name__.startswith(TRANSFORMERS_DYNAMIC_MODULE_NAME)  # this file was loaded from a model folder


class TripleExtractionConfig(PreTrainedConfig):
    """
    Args:
        text_config: The encoder's config.
        variant: `"paper"` for the published equations, `"default"` for the same design with its limits removed.
        relations: Relation names, in the order of the model's outputs.
        entity_types: Entity type names; empty when the data has none.
        threshold: Triples that score below it are not returned. 0.5, or 0 for `paper`, whose heads decide alone.
        max_span_words: The longest entity that span enumeration considers. AARel's `paper` has no limit.
        head_size: Width of the layers above the encoder. 256, or the encoder's width for `paper`.
        head_dropout: Dropout in those layers.
        base_model: The Hub id of the pretrained encoder, if it came from there.
        exported: Set by `export`: the sizes of the int8 encoder that the weights file holds in place of the usual one.
        format_version: Version of the saved folder's layout.
    """

    sub_configs_defaults = {"text_config": SubConfigSpec(config_class=AutoConfig, model_type="bert")}
    # Without this, values that equal a default are left out of config.json, and a new default would change old models.
    has_no_defaults_at_init = True

    text_config: Any = None
    variant: str = "default"
    relations: list[str] = field(default_factory=list)
    entity_types: list[str] = field(default_factory=list)
    threshold: float = BY_VARIANT
    max_span_words: int = BY_VARIANT
    head_size: int = BY_VARIANT
    head_dropout: float = BY_VARIANT
    base_model: str | None = None
    exported: dict[str, int] | None = None
    format_version: int = FORMAT_VERSION

    def __post_init__(self, **kwargs: Any) -> None:
        if self.format_version > FORMAT_VERSION:
            raise ValueError(
                f"This model has format version {self.format_version}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade triple-extraction."
            )
        self.format_version = FORMAT_VERSION  # version 1 only lacks `base_model` and `exported`
        if self.variant not in VARIANTS:
            raise ValueError(f"Unknown variant {self.variant!r}: choose from {', '.join(VARIANTS)}.")
        if not IS_REMOTE_CODE:
            kwargs.pop("custom_pipelines", None)  # it would have `pipeline` run the folder's code in place of ours
        super().__post_init__(**kwargs)
        for name, value in self.variant_defaults().items():
            if getattr(self, name) is BY_VARIANT:
                setattr(self, name, value)

    def require_trainable(self) -> None:
        if self.exported:
            raise ValueError("This model is an int8 export, which only extracts. Use the model that it was made from.")

    def variant_defaults(self) -> dict[str, Any]:
        """Values for the settings that were not given."""
        if self.variant == "paper":
            return {"threshold": 0.0, "head_size": self.text_config.hidden_size, "head_dropout": 0.0}
        return {"threshold": 0.5, "head_size": 256, "head_dropout": 0.1, "max_span_words": 32}
