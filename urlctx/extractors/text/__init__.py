"""Formats that are text already. Each is changed as little as makes it readable, and no value is parsed."""
