"""The two components: Docs in, Docs out."""
