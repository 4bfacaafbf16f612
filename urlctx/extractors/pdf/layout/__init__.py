"""Finds lines, tables, columns, paragraphs and headings among glyphs. Knows nothing of the engines."""
