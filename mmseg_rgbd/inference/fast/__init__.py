"""Making a segmentor faster without changing its outputs."""
