import io
import random
import struct
import zlib

import pytest
from PIL import ExifTags, Image, ImageCms, ImageOps, PngImagePlugin

import urlctx
from urlctx.extractors.image import MAX_SIDE, prepare_image

RED, BLUE, WHITE = (255, 0, 0), (0, 0, 255), (255, 255, 255)
FORMATS = ["PNG", "JPEG", "WEBP", "BMP", "GIF"]


def saved(picture, format, **options):
    picture.save(buffer := io.BytesIO(), format, **options)
    return buffer.getvalue()


def shown(body):
    """What the model is given, decoded again."""
    (image,) = urlctx.extract(body).images
    picture = Image.open(io.BytesIO(image.data))
    assert (picture.get_format_mimetype(), picture.size) == (image.media_type, (image.width, image.height))
    assert image.media_type in ("image/png", "image/jpeg")
    return picture


def colour(picture, x=0, y=0):
    return pytest.approx(picture.convert("RGB").getpixel((x, y)), abs=12)


def noise(size):
    return Image.frombytes("RGB", size, random.Random(0).randbytes(size[0] * size[1] * 3))


def reason_for(body, content_type=None):
    with pytest.raises(urlctx.ReadError) as refused:
        urlctx.extract(body, content_type=content_type)
    return refused.value.failure.reason


@pytest.mark.parametrize("format", FORMATS)
def test_each_format_becomes_an_image_part(format):
    body = saved(Image.new("RGB", (60, 40), RED), format)
    document = urlctx.extract(body)
    assert document.text == f"[{format} image, 60x40 pixels]"
    assert document.media_type == f"image/{format.lower()}"
    assert document.tokens == 1120 + urlctx.estimate_tokens(document.text)
    assert colour(shown(body)) == RED


@pytest.mark.parametrize("format", ["PNG", "JPEG"])
@pytest.mark.parametrize(
    ("size", "expected"), [((4000, 2000), (MAX_SIDE, MAX_SIDE // 2)), ((1, 9000), (1, MAX_SIDE))]
)
def test_large_pictures_are_scaled(size, expected, format):
    body = saved(Image.new("L", size), format)
    assert shown(body).size == expected
    assert f"{size[0]}x{size[1]}" in urlctx.extract(body).text


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_pictures_are_turned_upright(orientation, format):
    picture = Image.new("RGB", (96, 64), BLUE)
    picture.paste(RED, (0, 0, 32, 32))
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    body = saved(picture, format, exif=exif)
    expected = ImageOps.exif_transpose(Image.open(io.BytesIO(body)))
    result = shown(body)
    assert result.size == expected.size
    assert f"{expected.width}x{expected.height}" in urlctx.extract(body).text
    for x in (4, result.width - 4):
        for y in (4, result.height - 4):
            assert colour(result, x, y) == expected.getpixel((x, y))


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
def test_no_metadata_is_passed_on(format):
    exif = Image.Exif()
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSMapDatum] = "secret place"
    notes = PngImagePlugin.PngInfo()
    notes.add_text("Location", "secret place")
    options = {"exif": exif, "xmp": b"secret place", "comment": "secret place", "pnginfo": notes}
    body = saved(Image.new("RGB", (9, 9)), format, **options)
    assert b"secret place" in body
    assert b"secret place" not in urlctx.extract(body).images[0].data
    assert not shown(body).getexif()


def test_damaged_exif_does_not_lose_the_picture():
    assert (
        colour(shown(saved(Image.new("RGB", (9, 9), RED), "PNG", exif=b"Exif\0\0not a TIFF header"))) == RED
    )


@pytest.mark.parametrize(
    ("mode", "format"), [("RGBA", "PNG"), ("LA", "PNG"), ("P", "PNG"), ("RGBA", "WEBP"), ("RGBA", "GIF")]
)
def test_transparency_is_laid_on_white(mode, format):
    picture = Image.new("RGBA", (64, 64))
    picture.paste((0, 0, 0, 255), (32, 32, 64, 64))
    result = shown(saved(picture.convert(mode), format))
    assert colour(result) == WHITE
    assert colour(result, 60, 60) == (0, 0, 0)


def test_a_white_logo_stays_visible():
    picture = Image.new("RGBA", (64, 64))
    picture.paste((*WHITE, 255), (32, 32, 64, 64))
    result = shown(saved(picture, "PNG"))
    assert colour(result) == (51, 51, 51)
    assert colour(result, 60, 60) == WHITE


def test_cmyk_keeps_its_colour():
    assert colour(shown(saved(Image.new("CMYK", (16, 16), (0, 255, 255, 0)), "JPEG"))) == RED


def test_a_colour_profile_is_applied_and_a_broken_one_ignored():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    red_for_blue = srgb.replace(b"rXYZ", b"swap").replace(b"bXYZ", b"rXYZ").replace(b"swap", b"bXYZ")
    picture = Image.new("RGB", (9, 9), RED)
    assert colour(shown(saved(picture, "PNG", icc_profile=red_for_blue))) == BLUE
    assert colour(shown(saved(picture, "PNG", icc_profile=b"broken"))) == RED


def test_sixteen_bit_grey_keeps_its_shade():
    assert colour(shown(saved(Image.new("I;16", (9, 9), 0x4000), "PNG"))) == (64, 64, 64)


def test_sixteen_bit_grey_keeps_its_transparency():
    picture = Image.new("I;16", (9, 9), 0)
    picture.putpixel((8, 8), 0x4000)
    result = shown(saved(picture, "PNG", transparency=0))
    assert (colour(result), colour(result, 8, 8)) == (WHITE, (64, 64, 64))


@pytest.mark.parametrize("format", ["PNG", "WEBP", "GIF"])
def test_an_animation_gives_its_first_frame_and_says_so(format):
    first, second = (Image.new("RGB", (16, 16), shade) for shade in (RED, BLUE))
    body = saved(first, format, save_all=True, append_images=[second])
    assert colour(shown(body)) == RED
    assert "first frame" in urlctx.extract(body).text


def test_drawings_stay_lossless_and_photographs_small():
    drawing = Image.new("RGB", (300, 300), WHITE)
    drawing.paste(RED, (10, 10, 11, 290))
    assert shown(saved(drawing, "BMP")).tobytes() == drawing.tobytes()
    assert shown(saved(noise((300, 300)), "PNG")).format == "JPEG"
    framed = Image.new("RGB", (1500, 1500), WHITE)
    framed.paste(noise((1500, 600)))
    assert shown(saved(framed, "BMP")).format == "JPEG"


@pytest.mark.parametrize("side", [9_000, 12_000, 60_000])
def test_the_pixel_limit_is_checked_before_decoding(side):
    body = saved(Image.new("1", (1, 1)), "PNG")
    header = b"IHDR" + struct.pack(">II", side, side) + body[24:29]
    assert reason_for(body[:12] + header + struct.pack(">I", zlib.crc32(header)) + body[33:]) == "too_complex"


@pytest.mark.parametrize("format", FORMATS)
def test_a_cut_file_is_unreadable(format):
    body = saved(noise((128, 128)), format)
    assert reason_for(body[: len(body) // 2]) == "unreadable"


def test_other_bodies_are_refused():
    assert reason_for(b"File not found", "image/png") == "unreadable"
    assert reason_for(saved(noise((9, 9)), "TIFF"), "image/tiff") == "unsupported_type"


def test_a_scanned_page_keeps_its_number_and_its_source_is_untouched():
    scan = Image.new("1", (2000, 3000), 1)
    scan.info["comment"] = "kept"
    image = prepare_image(scan, page=7)
    assert (image.page, image.height, image.tokens) == (7, MAX_SIDE, 1120)
    assert (scan.size, scan.info) == ((2000, 3000), {"comment": "kept"})
