"""Reads glyphs, drawn lines and form values out of a file, with PDFium and pdfminer.six."""
