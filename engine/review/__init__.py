"""What people decide about translations and pictures."""
