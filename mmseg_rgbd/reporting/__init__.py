"""Tables and figures from saved results. Nothing here imports torch."""
