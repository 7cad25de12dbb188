"""What Finch et al. take from GIZA++ and a decoder: alignment, language model, channel and search."""
