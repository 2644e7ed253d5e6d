"""Plain torch modules and losses: tensors in, tensors out, no spaCy."""
