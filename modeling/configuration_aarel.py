"""AARel's settings."""

from .configuration_base import TripleExtractionConfig


class AARelConfig(TripleExtractionConfig):
    """
    Takes the arguments of `TripleExtractionConfig`, and:

    Args:
        attention_size: Width in which attention scores are computed.
        use_agent_attention: False hands the sentence and relation vectors to the taggers unfused.
        subject_threshold: `paper` only. The probability above which a token starts or ends a subject.
        object_threshold: `paper` only. The same for objects.
    """

    model_type = "aarel"

    attention_size: int = 64
    use_agent_attention: bool = True
    subject_threshold: float = 0.5
    object_threshold: float = 0.5
