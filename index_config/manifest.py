"""The file that makes a place an index, and says how to read it."""

import json
from dataclasses import asdict, dataclass

from index_config.documents import MANIFEST, Documents, codebook_name
from index_config.errors import IndexFormatError, MissingIndexError, ModelError
from index_config.models import public_name, sift_codewords
from index_config.schema import content_hash

FORMAT_VERSION = 2


@dataclass(frozen=True)
class Manifest:
    """`weights` is a digest of the model's, unless it has none or the index has not met them."""

    model: str
    dimension: int
    concreteness: str
    format_version: int = FORMAT_VERSION
    weights: str | None = None

    def to_bytes(self) -> bytes:
        return json.dumps(asdict(self), indent=2).encode()

    def check_model(self, model: str, weights: str | None = None) -> None:
        """Where the weights of both are known, they decide, whatever the names."""
        if weights and weights == self.weights:
            return
        if model not in (self.model, public_name(self.model)):
            raise ModelError(
                f'The index holds vectors of model "{self.model}", which cannot be compared with '
                f'those of "{model}". Use the same model, or another index.'
            )
        if weights and self.weights:
            raise ModelError(
                f'The index was made with other weights of "{self.model}" ({self.weights:.12}, '
                f"not {weights:.12}), so their vectors cannot be compared. Use the same weights, "
                "or another index."
            )

    def check_dimension(self, found: int) -> None:
        if found != self.dimension:
            raise ModelError(
                f'Model "{self.model}" gives {found} values an image, not {self.dimension}.'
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
    """The model's name, with the codebook if it is SIFT, since each index learns its own."""
    codewords = sift_codewords(manifest.model)
    if codewords and (codebook := documents.read(codebook_name(codewords))):
        return f"{manifest.model} with codebook {content_hash(codebook).hex()}"
    return manifest.model
