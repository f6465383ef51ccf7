"""The PRE-Span model."""

from .configuration_prespan import PreSpanConfig
from .modeling_base import TripleExtractionPreTrainedModel
from .prespan_default import PreSpanDefaultHead
from .prespan_paper import PreSpanPaperHead


class PreSpanForTripleExtraction(TripleExtractionPreTrainedModel):
    """PRE-Span: an entity module and a relation module read the encoder side by side, and a decoder joins them."""

    config: PreSpanConfig
    config_class = PreSpanConfig
    heads = {"default": PreSpanDefaultHead, "paper": PreSpanPaperHead}
