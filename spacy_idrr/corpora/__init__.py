"""Reading corpora into Docs with gold relations, and writing predictions for the official scorers."""
