"""What the command line needs to know before anything heavy is imported."""

from pathlib import Path

PATTERNS, SEEDS = (Path(__file__).with_name(f"{name}.txt") for name in ("patterns", "seeds"))
BY_PATTERNS, LEAST_COUNT = 500, 10
