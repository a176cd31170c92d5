"""The Stack Exchange API as a source of whole threads, a hundred in each request."""
