"""Networks that turn one modality into a pyramid."""
