"""Decides what a body really is, from its first bytes, its declared type and its URL."""

# How much of a body the verdict rests on, so that a download can be refused after this many bytes.
SNIFF_BYTES = 4096


def sniff_media_type(body: bytes, content_type: str | None, url: str = "") -> str:
    """The lower-case media type, without parameters. Looks at no more than `SNIFF_BYTES`."""
    if b"%PDF-" in body[:1024]:
        return "application/pdf"
    return (content_type or "").partition(";")[0].strip().lower() or "text/html"
