"""How a request is sent, and what its reply means."""
