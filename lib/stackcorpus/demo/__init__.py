"""A small stand-in for the sites, their API and Crawlbase, on loopback, and the command that crawls it."""
