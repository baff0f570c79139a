"""The file that makes a place an index, and says how to read it."""

import json
from dataclasses import asdict, dataclass

from index_config.documents import MANIFEST, Documents, codebook_name
from index_config.errors import IndexFormatError, MissingIndexError, ModelError
from index_config.models import sift_codewords
from index_config.schema import content_hash

FORMAT_VERSION = 2


@dataclass(frozen=True)
class Manifest:
    model: str
    dimension: int
    concreteness: str
    format_version: int = FORMAT_VERSION

    def to_bytes(self) -> bytes:
        return json.dumps(asdict(self), indent=2).encode()

    def check_model(self, model: str) -> None:
        if model != self.model:
            raise ModelError(
                f'The index holds vectors of model "{self.model}", which cannot be compared with '
                f'those of "{model}". Use the same model, or another index.'
            )


def read_manifest(documents: Documents, place: str) -> Manifest:
    if (stored := documents.read(MANIFEST)) is None:
        raise MissingIndexError(
            f"There is no index at {place}. Build one with `engine ingest` or `engine demo`, or "
            "name another index."
        )
    try:
        fields = json.loads(stored)
        if fields["format_version"] > FORMAT_VERSION:
            raise IndexFormatError(
                f"The index at {place} has format {fields['format_version']}, and this release "
                f"reads up to {FORMAT_VERSION}. Upgrade Pictolex."
            )
        return Manifest(**fields)
    except (ValueError, KeyError, TypeError):
        raise IndexFormatError(f"{place}/{MANIFEST} is not a Pictolex manifest.") from None


def vector_space(manifest: Manifest, documents: Documents) -> str:
    """A name that two indexes share only if their vectors can be compared."""
    codewords = sift_codewords(manifest.model)
    if codewords and (codebook := documents.read(codebook_name(codewords))):
        return f"{manifest.model} with codebook {content_hash(codebook).hex()}"
    return manifest.model
