"""The demo's pictures and names, and the tools that build them."""
