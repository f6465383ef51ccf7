"""Text to tensors and back. Flat, so that it can be copied into a model repository."""
