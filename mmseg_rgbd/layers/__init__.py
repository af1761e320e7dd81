"""Plain torch layers, outside any registry."""
