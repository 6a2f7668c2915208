"""The bundled models. CREDITS.md in this directory lists their sources and licences."""

import json
from pathlib import Path
from typing import NamedTuple

from tagtrellis.errors import InputError

BUNDLED_DIRECTORY = Path(__file__).parent
TINY_CORPUS = BUNDLED_DIRECTORY / "tiny.txt"  # model-labelled word/TAG sentences, to try `train`


class CatalogueEntry(NamedTuple):
    name: str
    file: str
    kind: str
    description: str
    example: str  # a sentence to try, as it would be typed
    credit: str
    tag_set: str  # a key of tag_sets.json


def read_catalogue() -> dict[str, CatalogueEntry]:
    entries = json.loads((BUNDLED_DIRECTORY / "catalogue.json").read_bytes())
    return {entry["name"]: CatalogueEntry(**entry) for entry in entries}


def read_tag_set(name: str) -> dict[str, str]:
    """Return each label of the bundled model `name`, with its description or ""."""
    tag_sets: dict[str, dict[str, str]] = json.loads(
        (BUNDLED_DIRECTORY / "tag_sets.json").read_bytes()
    )
    return tag_sets[read_catalogue()[name].tag_set]


def get_bundled_path(name: str) -> Path:
    catalogue = read_catalogue()
    if name not in catalogue:
        raise InputError(f"{name}: no such file, and no bundled model ({', '.join(catalogue)})")
    return BUNDLED_DIRECTORY / catalogue[name].file
