"""Makes and runs int8 encoders."""
