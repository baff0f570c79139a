"""What an index is: manifest, schema, presets, language codes, words and errors."""
