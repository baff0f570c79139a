"""A module for each way of scoring translations, and the registry of them."""
