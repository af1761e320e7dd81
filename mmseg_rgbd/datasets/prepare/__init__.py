"""Converters from the makers' own files to our layout. None of them imports MMEngine."""
