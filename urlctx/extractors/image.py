"""Pictures, made ready for a vision model: verified, upright, scaled and free of metadata."""

from contextlib import suppress
from io import BytesIO
from pkgutil import resolve_name

from PIL import ExifTags, ImageFile
from PIL import Image as Pillow

from urlctx.document import Image, Reason
from urlctx.errors import refusal
from urlctx.extractors.base import Extraction, Payload
from urlctx.tokens import image_tokens

MAX_PIXELS = 80_000_000
MAX_SIDE = 1568
MAX_PNG_BYTES = 2**20

# Naming the decoder keeps Pillow's other formats away from outside bytes, and skips the size check in
# `Image.open`, which only warns.
_DECODERS = {
    "image/png": "PIL.PngImagePlugin:PngImageFile",
    "image/jpeg": "PIL.JpegImagePlugin:JpegImageFile",
    "image/webp": "PIL.WebPImagePlugin:WebPImageFile",
    "image/bmp": "PIL.BmpImagePlugin:BmpImageFile",
    "image/gif": "PIL.GifImagePlugin:GifImageFile",
}
_TURN_FOR_ORIENTATION = {
    2: Pillow.Transpose.FLIP_LEFT_RIGHT,
    3: Pillow.Transpose.ROTATE_180,
    4: Pillow.Transpose.FLIP_TOP_BOTTOM,
    5: Pillow.Transpose.TRANSPOSE,
    6: Pillow.Transpose.ROTATE_270,
    7: Pillow.Transpose.TRANSVERSE,
    8: Pillow.Transpose.ROTATE_90,
}
_SIDEWAYS = (5, 6, 7, 8)


def extract_image(payload: Payload) -> Extraction:
    """The picture as an image part, with one line of text that says what it is."""
    try:
        picture: ImageFile.ImageFile = resolve_name(_DECODERS[payload.media_type])(BytesIO(payload.body))
        width, height = picture.size
        if width * height > MAX_PIXELS:
            message = f"the image is {width}x{height} pixels; the limit is {MAX_PIXELS:,} in all"
            raise refusal(Reason.TOO_COMPLEX, message)
        animated = getattr(picture, "is_animated", False)
        picture.draft(None, _fitted(picture.size))
        picture.load()
    except (Pillow.DecompressionBombError, Pillow.DecompressionBombWarning) as error:
        raise refusal(Reason.TOO_COMPLEX, f"the image has more than {MAX_PIXELS:,} pixels") from error
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        message = f"the body is not a whole {payload.media_type} image: {error}"
        raise refusal(Reason.UNREADABLE, message) from error
    if _orientation(picture) in _SIDEWAYS:
        width, height = height, width
    note = ", first frame of an animation" if animated else ""
    text = f"[{picture.format} image, {width}x{height} pixels{note}]"
    return Extraction(text=text, images=(prepare_image(picture),))


def prepare_image(picture: Pillow.Image, page: int | None = None) -> Image:
    """An upright, opaque PNG or JPEG of at most `MAX_SIDE` pixels a side. `picture` is left as it was."""
    # Scaling comes first, so that each later step has few pixels to touch.
    ready = _eight_bit(picture).resize(_fitted(picture.size), Pillow.Resampling.BICUBIC, reducing_gap=2.0)
    ready = _in_screen_colours(_opaque(ready), picture.info.get("icc_profile"))
    if (turn := _TURN_FOR_ORIENTATION.get(_orientation(picture))) is not None:
        ready = ready.transpose(turn)
    ready.info = {}  # The encoders would copy comments and profiles from here.
    media_type, data = _encode(ready, lossless=picture.format != "JPEG" and _is_drawing(ready))
    width, height = ready.size
    tokens = image_tokens(width, height)
    return Image(data=data, media_type=media_type, width=width, height=height, tokens=tokens, page=page)


def _fitted(size: tuple[int, int]) -> tuple[int, int]:
    scale = min(1.0, MAX_SIDE / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _orientation(picture: Pillow.Image) -> int:
    # Damaged EXIF is no reason to refuse sound pixels, and Pillow reports it with many kinds of error.
    with suppress(Exception):
        return int(picture.getexif().get(ExifTags.Base.Orientation, 1))
    return 1


def _eight_bit(picture: Pillow.Image) -> Pillow.Image:
    """The picture in a mode that can be scaled smoothly: L, RGB, RGBA or CMYK."""
    if picture.mode.startswith("I"):
        return _eight_bit_grey(picture)
    if picture.has_transparency_data:
        mode = "RGBA"
    else:
        mode = {"1": "L", "L": "L", "CMYK": "CMYK"}.get(picture.mode, "RGB")
    return picture if picture.mode == mode else picture.convert(mode)


def _eight_bit_grey(picture: Pillow.Image) -> Pillow.Image:
    """Pillow's own conversion would clip all but the darkest of 16-bit greys to white."""
    shades = range(2**16)
    wide = picture.convert("I")
    grey = wide.point([shade >> 8 for shade in shades], "L")
    if (clear := picture.info.get("transparency")) is None:
        return grey
    alpha = wide.point([255 * (shade != clear) for shade in shades], "L")
    return Pillow.merge("RGBA", (grey, grey, grey, alpha))


def _opaque(picture: Pillow.Image) -> Pillow.Image:
    """The picture on white, or on dark grey when it is all so pale that white would hide it."""
    if picture.mode != "RGBA":
        return picture
    alpha = picture.getchannel("A")
    shades = picture.convert("L").histogram(mask=alpha.point(lambda opacity: 255 * (opacity > 127)))
    all_pale = any(shades) and not any(shades[:216])
    backdrop = Pillow.new("RGB", picture.size, "#333333" if all_pale else "white")
    backdrop.paste(picture, mask=alpha)
    return backdrop


def _in_screen_colours(picture: Pillow.Image, profile: bytes | None) -> Pillow.Image:
    """The picture in sRGB, which is what a reader assumes once the profile is gone."""
    if picture.mode == "L":
        return picture
    if profile:
        from PIL import ImageCms

        with suppress(ImageCms.PyCMSError):
            screen = ImageCms.createProfile("sRGB")
            return ImageCms.profileToProfile(picture, BytesIO(profile), screen, outputMode="RGB") or picture
    return picture.convert("RGB")


def _is_drawing(picture: Pillow.Image) -> bool:
    """Whether a few colours cover most of it, as in charts and screenshots, whose edges JPEG would blur."""
    side = 64
    colours = picture.resize((side, side), Pillow.Resampling.NEAREST).getcolors(side * side) or []
    return sum(sorted(count for count, _ in colours)[-8:]) > side * side / 2


def _encode(picture: Pillow.Image, *, lossless: bool) -> tuple[str, bytes]:
    if lossless:
        picture.save(png := BytesIO(), "PNG", compress_level=3)
        if png.tell() <= MAX_PNG_BYTES:
            return "image/png", png.getvalue()
    picture.save(jpeg := BytesIO(), "JPEG", quality=85)
    return "image/jpeg", jpeg.getvalue()
