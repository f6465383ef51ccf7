"""Turn text into (subject, relation, object) triples. Importing this package registers it with transformers."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .modeling.configuration_aarel import AARelConfig
from .modeling.configuration_prespan import PreSpanConfig
from .modeling.modeling_aarel import AARelForTripleExtraction
from .modeling.modeling_prespan import PreSpanForTripleExtraction
from .modeling.outputs import TripleExtractionOutput
from .processing.pipeline import TripleExtractionPipeline
from .processing.processing_aarel import AARelProcessor
from .processing.processing_prespan import PreSpanProcessor
from .registration import load_pipeline, register

if TYPE_CHECKING:
    from .data.inspection import inspect_triples
    from .data.loading import load_triples
    from .data.schema import Columns, DataError
    from .evaluation.errors import find_errors
    from .evaluation.metric import TripleMetric
    from .evaluation.plots import plot_scores
    from .evaluation.scoring import evaluate_pipeline
    from .export.run import export_model
    from .extraction.run import extract_rows, extract_to_file, write_rows
    from .extraction.sharding import shared_pipeline
    from .extraction.sources import read_documents
    from .graph.knowledge import KnowledgeGraph, build_graph, convert_triples, read_triple_rows
    from .hub.card import model_card
    from .hub.push import push_model
    from .output import new_file
    from .training.arguments import TripleTrainingArguments
    from .training.recipe import Recipe
    from .training.run import train_model
    from .training.trainer import TripleExtractionTrainer

# Imported on first use: extraction should not wait for datasets, evaluate and the Trainer.
_LAZY = {
    "Columns": ".data.schema",
    "DataError": ".data.schema",
    "KnowledgeGraph": ".graph.knowledge",
    "Recipe": ".training.recipe",
    "TripleExtractionTrainer": ".training.trainer",
    "TripleMetric": ".evaluation.metric",
    "TripleTrainingArguments": ".training.arguments",
    "build_graph": ".graph.knowledge",
    "convert_triples": ".graph.knowledge",
    "evaluate_pipeline": ".evaluation.scoring",
    "export_model": ".export.run",
    "extract_rows": ".extraction.run",
    "extract_to_file": ".extraction.run",
    "find_errors": ".evaluation.errors",
    "inspect_triples": ".data.inspection",
    "load_triples": ".data.loading",
    "model_card": ".hub.card",
    "new_file": ".output",
    "plot_scores": ".evaluation.plots",
    "push_model": ".hub.push",
    "read_documents": ".extraction.sources",
    "read_triple_rows": ".graph.knowledge",
    "shared_pipeline": ".extraction.sharding",
    "train_model": ".training.run",
    "write_rows": ".extraction.run",
}

__all__ = [
    "AARelConfig",
    "AARelForTripleExtraction",
    "AARelProcessor",
    "Columns",
    "DataError",
    "KnowledgeGraph",
    "PreSpanConfig",
    "PreSpanForTripleExtraction",
    "PreSpanProcessor",
    "Recipe",
    "TripleExtractionOutput",
    "TripleExtractionPipeline",
    "TripleExtractionTrainer",
    "TripleMetric",
    "TripleTrainingArguments",
    "build_graph",
    "convert_triples",
    "evaluate_pipeline",
    "export_model",
    "extract_rows",
    "extract_to_file",
    "find_errors",
    "inspect_triples",
    "load_pipeline",
    "load_triples",
    "model_card",
    "new_file",
    "plot_scores",
    "push_model",
    "read_documents",
    "read_triple_rows",
    "shared_pipeline",
    "train_model",
    "write_rows",
]


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY[name], __name__), name)


register()
