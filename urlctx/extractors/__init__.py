"""Bytes to `Document`: one module or folder per format, each imported when first needed."""
