"""Merges triples into a knowledge graph, and writes or shows it."""
