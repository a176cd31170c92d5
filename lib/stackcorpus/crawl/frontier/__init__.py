"""What is left to fetch, worked out from the log of attempts."""
