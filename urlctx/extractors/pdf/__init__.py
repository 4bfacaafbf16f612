"""PDF to Markdown: `engines` read the glyphs, `layout` finds their structure, `markdown` writes it."""

from urlctx.extractors.pdf.convert import extract_pdf, extract_pdf_with_pdfminer

__all__ = ["extract_pdf", "extract_pdf_with_pdfminer"]
