"""PRE-Span's settings."""

from typing import Any

from .configuration_base import TripleExtractionConfig


class PreSpanConfig(TripleExtractionConfig):
    """
    Takes the arguments of `TripleExtractionConfig`, and:

    Args:
        attention_heads: Heads of the entity module's self-attention.
        num_candidates: `paper` only. Entity and relation candidates kept per text in training (section 3.2).
        use_entity_module: False puts the span classifier directly on the encoder (Table 5).
        use_relation_module: False puts the relation classifier directly on the encoder (Table 5).
    """

    model_type = "prespan"

    attention_heads: int = 8
    num_candidates: int = 100
    use_entity_module: bool = True
    use_relation_module: bool = True

    def variant_defaults(self) -> dict[str, Any]:
        table_2 = {"max_span_words": 8, "head_dropout": 0.3} if self.variant == "paper" else {}
        return super().variant_defaults() | table_2
