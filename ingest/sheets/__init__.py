"""A dictionary maker's spreadsheet: headwords with their senses, glosses and photographs."""
