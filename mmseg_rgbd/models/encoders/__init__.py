"""Networks that read both modalities."""
