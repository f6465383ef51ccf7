"""The processor of `AARelForTripleExtraction`."""

from .pipeline import TripleExtractionPipeline
from .processing_base import TripleExtractionProcessor


class AARelProcessor(TripleExtractionProcessor):
    """See `TripleExtractionProcessor`. Labels are token spans, from which each variant builds its own targets."""

    pipeline_class = TripleExtractionPipeline
