"""The `triple-extraction` command. It imports the package only inside commands, so that help needs no torch."""
