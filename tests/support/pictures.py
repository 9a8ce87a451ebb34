"""Made-up photos."""

import hashlib
import io
import random
import struct

from PIL import Image

PDF = b"%PDF-1.4\n% A made-up plan\n%%EOF\n"
# How each EXIF orientation stores an upright picture.
STORED_AS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def encoded(image, format="JPEG", **details):
    file = io.BytesIO()
    image.save(file, format, **details)
    return file.getvalue()


def noise(seed=0, size=(64, 48), format="JPEG"):
    pixels = random.Random(seed).randbytes(size[0] * size[1] * 3)
    return encoded(Image.frombytes("RGB", size, pixels), format)


def portrait(orientation, size=(60, 100)):
    """Upright, it is taller than wide and red only at its top left."""
    image = Image.new("RGB", size, "blue")
    image.paste("red", (0, 0, size[0] // 2, size[1] // 2))
    if orientation in STORED_AS:
        image = image.transpose(STORED_AS[orientation])
    exif = Image.Exif()
    exif[0x0112] = orientation
    return encoded(image, exif=exif)


def is_upright(data):
    image = Image.open(io.BytesIO(data)).convert("RGB")
    red, _, blue = image.getpixel((image.width // 4, image.height // 4))
    return image.height > image.width and red > 200 > blue


def heic(width=4032, height=3024):
    """Only the boxes that name the format and the size."""
    brand = b"\0\0\0\x18ftypheic\0\0\0\0mif1heic"
    return brand + b"\0\0\0\x14ispe\0\0\0\0" + struct.pack(">II", width, height)
