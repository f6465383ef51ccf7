"""The processor of `AARelForTripleExtraction`."""

from .processing_base import TripleExtractionProcessor


class AARelProcessor(TripleExtractionProcessor):
    """See `TripleExtractionProcessor`. Labels are token spans, from which each variant builds its own targets."""
