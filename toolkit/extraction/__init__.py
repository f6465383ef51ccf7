"""Runs a model over files of text."""
