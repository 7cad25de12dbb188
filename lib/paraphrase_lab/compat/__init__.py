"""What only programs written against a release need. They reach it by their old paths; see `aliases`."""
