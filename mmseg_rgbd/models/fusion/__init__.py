"""Blocks that correct or fuse the two modalities at one scale."""
