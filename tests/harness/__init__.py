"""What the tests of the real binary share. See tests/README.md."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
