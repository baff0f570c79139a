"""The calibrated method: its query, the fit of its statistics, and their cache."""
