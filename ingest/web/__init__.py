"""Fetching from the web, politely and within bounds."""
