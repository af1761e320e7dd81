"""Converters from each data set's official files to our layout. None of them imports MMEngine."""
