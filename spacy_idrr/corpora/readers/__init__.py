"""One reader a format. Each yields `Document` records and notes in a `Report` what it mends or skips."""
