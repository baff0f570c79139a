"""OpenCLIP models: their files, towers and tokenizers."""
