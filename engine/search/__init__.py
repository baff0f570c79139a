"""Two searches propose words; one rescorer decides."""
