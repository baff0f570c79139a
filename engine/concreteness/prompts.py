"""The texts that images are compared with."""

_CONCRETE = (
    "a photo of an object",
    "a picture of an animal",
    "a picture of food",
    "a picture of a tool",
)
_ABSTRACT = ("an abstract concept", "a feeling or emotion", "a symbol", "a gesture")

PROMPTS: tuple[str, ...] = (*_CONCRETE, *_ABSTRACT)
