"""The processor of `PreSpanForTripleExtraction`."""

from .pipeline import TripleExtractionPipeline
from .processing_base import TripleExtractionProcessor


class PreSpanProcessor(TripleExtractionProcessor):
    """See `TripleExtractionProcessor`. Labels are token spans, from which each variant builds its own targets."""

    pipeline_class = TripleExtractionPipeline
