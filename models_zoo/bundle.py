"""model.zip: safetensors weights, a JSON manifest, a model card and, for images, ONNX."""

import json
import zlib
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

import safetensors.torch
from safetensors import SafetensorError

from models_zoo import onnx_export
from models_zoo.card import model_card
from models_zoo.errors import DataError
from models_zoo.manifest import FORMAT_VERSION, Manifest
from models_zoo.model import Model

MANIFEST, CARD, ONNX = "manifest.json", "README.md", "model.onnx"
MAX_MANIFEST_BYTES, MAX_BYTES = 2**28, 2**33
DAMAGE = (BadZipFile, zlib.error, SafetensorError, KeyError, TypeError, ValueError, RuntimeError)


def write(model: Model, path: Path) -> None:
    """Weights hardly shrink, so they are stored as they are."""
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        archive.writestr(MANIFEST, model.manifest.model_dump_json(indent=1))
        for member, network in enumerate(model.networks):
            archive.writestr(
                _weights(member), safetensors.torch.save(network.weights()), ZIP_STORED
            )
        if exported := onnx_export.exported(model):
            archive.writestr(ONNX, exported, ZIP_STORED)
        archive.writestr(CARD, model_card(model.manifest, model.size, bool(exported)))


def read(path: Path, device: str) -> Model:
    if not path.is_file():
        raise DataError(f"There is no file {path}.")
    try:
        with ZipFile(path) as archive:
            sizes = {entry.filename: entry.file_size for entry in archive.infolist()}
            if sizes[MANIFEST] > MAX_MANIFEST_BYTES or sum(sizes.values()) > MAX_BYTES:
                raise DataError(f"{path.name} unpacks to more than any model of ours.")
            document = json.loads(archive.read(MANIFEST))
            if document["format_version"] > FORMAT_VERSION:
                raise DataError(
                    f"{path.name} comes from a newer FALCON AutoML. Upgrade to open it."
                )
            manifest = Manifest.model_validate(document)
            names = map(_weights, range(len(manifest.members)))
            weights = [safetensors.torch.load(archive.read(name)) for name in names]
        return Model(manifest, weights, device)
    except DataError:
        raise
    except DAMAGE as error:
        cause = str(error).partition("\n")[0]
        raise DataError(f"{path.name} is damaged, or is not a FALCON model: {cause}") from error


def _weights(member: int) -> str:
    return f"weights-{member}.safetensors" if member else "weights.safetensors"
