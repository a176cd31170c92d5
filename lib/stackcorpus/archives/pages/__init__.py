"""Reads saved pages and web archives."""
