"""The web app: a JSON API over `Index`, and the page that uses it."""
