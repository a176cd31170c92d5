"""Compares two releases, and writes what changed as a delivery."""
