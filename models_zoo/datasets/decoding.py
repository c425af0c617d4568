"""From image files of any size and mode to upright RGB squares."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from io import BytesIO
from tempfile import TemporaryFile

import numpy as np
from joblib import cpu_count
from PIL import Image, ImageOps

from models_zoo.datasets import progress
from models_zoo.datasets.archive import File
from models_zoo.datasets.images import Images
from models_zoo.errors import DataError

FORMATS = ("JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP", "PPM", "AVIF")
"""Pillow knows more, some of which would start other programs."""
SUFFIXES = (
    *(".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".gif", ".bmp", ".tif", ".tiff", ".webp"),
    *(".ppm", ".pgm", ".pbm", ".avif", ".heic"),
)
MAX_PIXELS = 160_000_000
MAX_FILE_BYTES = 2**30
MAX_DECODED = 64 * 2**30
LEAST_SIDE, MOST_SIDE = 32, 224
SAMPLE = 101
CHUNK_FILES, CHUNK_BYTES = 512, 2**27
TOO_LARGE = f"The image has more than the limit of {MAX_PIXELS:,} pixels."


def decode(files: list[File], side: int = 0) -> tuple[Images, dict[int, str]]:
    """Also why any could not be read; those are black. The side is a typical one by default.

    Files are read in their order, which is the only quick one in a compressed tar.
    """
    side = side or _typical_side(files[:: -(-len(files) // SAMPLE)])
    if 3 * side**2 * len(files) > MAX_DECODED:
        raise DataError(f"Decoded, the images would pass the limit of {MAX_DECODED // 2**30} GiB.")
    errors, chunks = {}, _chunks(files)
    # Threads would only queue for the interpreter over thumbnails.
    threads = cpu_count() if side > 2 * LEAST_SIDE else 1
    with TemporaryFile() as store, ThreadPoolExecutor(threads) as pool, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of odd metadata, and of sizes that we check ourselves
        for chunk in progress.tracked(chunks, len(chunks), "Decoding images"):
            contents = [_content(files[place]) for place in chunk]
            decoded = (pool.map if threads > 1 else map)(partial(_square, side), contents)
            for place, pixels in zip(chunk, decoded, strict=True):
                if isinstance(pixels, str):
                    errors[int(place)], pixels = pixels, bytes(3 * side**2)
                store.write(pixels)
        store.flush()
        return Images(np.memmap(store, np.uint8, "r", shape=(len(files), side, side, 3))), errors


def _chunks(files: list[File]) -> list[np.ndarray]:
    places, filled = np.arange(len(files)), np.cumsum([file.size for file in files])
    return np.split(
        places, 1 + np.flatnonzero(np.diff(places // CHUNK_FILES + filled // CHUNK_BYTES))
    )


def _content(file: File) -> bytes:
    return file.read() if file.size <= MAX_FILE_BYTES else b""


def _typical_side(files: list[File]) -> int:
    sides = []
    for file in files:
        try:
            with warnings.catch_warnings(action="ignore"):
                sides.append(min(Image.open(BytesIO(_content(file)), formats=FORMATS).size))
        except Exception:  # it is listed when it is decoded
            continue
    return int(np.clip(np.median(sides or [0]), LEAST_SIDE, MOST_SIDE))


def _square(side: int, content: bytes) -> bytes | str:
    """The pixels, or why there are none. Squeezing keeps what cropping would cut off."""
    try:
        opened = Image.open(BytesIO(content), formats=FORMATS)
        if opened.width * opened.height > MAX_PIXELS:
            return TOO_LARGE
        opened.draft("RGB", (side, side))  # a JPEG decodes far faster at a fraction of its size
        image = _as_rgb(ImageOps.exif_transpose(opened))
        return image.resize((side, side), Image.Resampling.BICUBIC, reducing_gap=3).tobytes()
    except Image.DecompressionBombError:
        return TOO_LARGE
    except Image.UnidentifiedImageError:
        return f"It is not an image in one of the formats {', '.join(FORMATS)}."
    except Exception as error:  # a damaged file can raise anything
        return f"The image is damaged: {error}."


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith(("I", "F")):  # converting would clip these to white
        grey = np.nan_to_num(np.asarray(image, np.float32)).clip(0)
        image = Image.fromarray((255 * grey / (grey.max() or 1)).astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")
