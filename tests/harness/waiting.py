"""Waiting for a condition. Time limits only keep a failing test from hanging, so they are generous."""

import time


def eventually(check, timeout=60, pause=0.1):
    """Calls `check` until it returns something true, and returns that. A failed assertion counts as false."""
    deadline = time.monotonic() + timeout
    while True:
        try:
            result = check()
            assert result, f"still {result!r} after {timeout} s"
            return result
        except AssertionError:
            if time.monotonic() > deadline:
                raise
        time.sleep(pause)
