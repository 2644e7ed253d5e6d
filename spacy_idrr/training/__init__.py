"""What `spacy train` needs: reader, batcher, optimizer, checkpoints and scorer."""
