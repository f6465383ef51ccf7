"""The trainer, its defaults, and a whole training run."""
