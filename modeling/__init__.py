"""Tensors in; loss and scored token spans out. Flat, so that it can be copied into a model repository."""
