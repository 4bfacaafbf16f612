"""Reads what was filled into a page: the values of form fields, and notes typed onto it."""

import ctypes

from urlctx.extractors.pdf.engines.native import Handle, pdfium, wide_string
from urlctx.extractors.pdf.model import Field

_TICKED = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_CHOICES = (pdfium.FPDF_FORMFIELD_COMBOBOX, pdfium.FPDF_FORMFIELD_LISTBOX)


def read_fields(page: Handle, form: Handle | None) -> list[Field]:
    """The page's visible values. `form` is the document's form environment, if it has a form."""
    fields = []
    for index in range(pdfium.FPDFPage_GetAnnotCount(page)):
        annotation = pdfium.FPDFPage_GetAnnot(page, index)
        try:
            text = _text(annotation, form)
            if text.strip() and not pdfium.FPDFAnnot_GetFlags(annotation) & pdfium.FPDF_ANNOT_FLAG_HIDDEN:
                box = pdfium.FS_RECTF()
                pdfium.FPDFAnnot_GetRect(annotation, ctypes.byref(box))
                fields.append(Field(text, (box.left, box.bottom, box.right, box.top)))
        finally:
            pdfium.FPDFPage_CloseAnnot(annotation)
    return fields


def _text(annotation: Handle, form: Handle | None) -> str:
    subtype = pdfium.FPDFAnnot_GetSubtype(annotation)
    if subtype == pdfium.FPDF_ANNOT_FREETEXT:
        return _entry(annotation, b"Contents")
    if subtype != pdfium.FPDF_ANNOT_WIDGET:
        return ""
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, annotation) if form else -1
    if kind in _TICKED or (kind == -1 and _entry(annotation, b"FT") == "Btn"):
        return "☐" if (_entry(annotation, b"AS") or _entry(annotation, b"V")) in ("", "Off") else "☒"
    if kind == -1:
        # Tools that merge or split files often keep the fields and lose the form that lists them.
        flags = ctypes.c_float()
        pdfium.FPDFAnnot_GetNumberValue(annotation, b"Ff", ctypes.byref(flags))
        return "" if int(flags.value) & pdfium.FPDF_FORMFLAG_TEXT_PASSWORD else _entry(annotation, b"V")
    if kind in _CHOICES and (chosen := _chosen_labels(annotation, form)):
        return ", ".join(chosen)
    if pdfium.FPDFAnnot_GetFormFieldFlags(form, annotation) & pdfium.FPDF_FORMFLAG_TEXT_PASSWORD:
        return ""
    return wide_string(pdfium.FPDFAnnot_GetFormFieldValue, form, annotation)


def _entry(annotation: Handle, key: bytes) -> str:
    return wide_string(pdfium.FPDFAnnot_GetStringValue, annotation, key)


def _chosen_labels(annotation: Handle, form: Handle) -> list[str]:
    options = range(pdfium.FPDFAnnot_GetOptionCount(form, annotation))
    return [
        wide_string(pdfium.FPDFAnnot_GetOptionLabel, form, annotation, option)
        for option in options
        if pdfium.FPDFAnnot_IsOptionSelected(form, annotation, option)
    ]
