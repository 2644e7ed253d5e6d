"""Timing the product against the way in which the research code runs."""
