"""Fits the weights of `urlctx.tokens`. docs/tokens.md says what it needs and how it works."""
