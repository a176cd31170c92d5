"""Downloads dumps from archive.org."""
