"""What a dictionary holds beside indexed pictures: senses, respellings and copies for print."""
