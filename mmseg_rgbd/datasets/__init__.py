"""Data sets, their transforms and depth encodings."""
