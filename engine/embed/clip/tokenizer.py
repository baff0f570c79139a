"""The tokenizer that goes with a text tower, without the weight of `transformers`."""

import json
from collections.abc import Callable, Sequence

import torch
from open_clip.tokenizer import DEFAULT_CONTEXT_LENGTH, SimpleTokenizer, get_clean_fn
from tokenizers import Padding, Tokenizer, Truncation

from engine.embed.clip.towers import Config
from engine.embed.model_files import ModelFiles

Tokenize = Callable[[Sequence[str]], torch.Tensor]
"""Texts to padded token ids."""


def load_tokenizer(text_config: Config, files: ModelFiles) -> Tokenize | None:
    """None if the tower needs a kind of tokenizer that is not supported."""
    if any(text_config.get(key) for key in ("hf_model_name", "tokenizer_mode", "tokenizer_type")):
        return None
    length = text_config.get("context_length", DEFAULT_CONTEXT_LENGTH)
    options = text_config.get("tokenizer_kwargs") or {}
    repository = text_config.get("hf_tokenizer_name")
    if not repository:
        simple = SimpleTokenizer(context_length=length, **options)
        return lambda texts: torch.as_tensor(simple(list(texts)))
    if options.keys() - {"clean"}:
        return None

    home = f"hf-hub:{repository}"
    source = files if files.is_local or home == files.model else ModelFiles(home)
    definition, settings = source.find("tokenizer.json"), source.find("tokenizer_config.json")
    if definition is None or settings is None:
        return None
    pad_token = json.loads(settings.read_bytes()).get("pad_token")
    if not isinstance(pad_token, str):
        return None
    tokenizer = Tokenizer.from_file(str(definition)).compile()
    [pad_id] = tokenizer.encode(pad_token, add_special_tokens=False, padding=None).ids
    padding, truncation = Padding(pad_id=pad_id, length=length), Truncation(length)
    clean = get_clean_fn(options.get("clean", "whitespace"))
    return lambda texts: torch.tensor(
        [
            tokenizer.encode(clean(text), padding=padding, truncation=truncation).ids
            for text in texts
        ]
    )
