"""Reads annotations of many layouts into one schema, and describes them."""
