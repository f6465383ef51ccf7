"""The AARel model."""

from .aarel_default import AARelDefaultHead
from .aarel_paper import AARelPaperHead
from .configuration_aarel import AARelConfig
from .modeling_base import TripleExtractionPreTrainedModel


class AARelForTripleExtraction(TripleExtractionPreTrainedModel):
    """AARel: agent attention fuses tokens with relation embeddings; subjects are tagged, then their objects."""

    config: AARelConfig
    config_class = AARelConfig
    heads = {"default": AARelDefaultHead, "paper": AARelPaperHead}
