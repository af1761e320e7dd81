"""Exporting a model with its test pipeline to ONNX."""
