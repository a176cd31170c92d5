"""Reads the files of a data dump."""
