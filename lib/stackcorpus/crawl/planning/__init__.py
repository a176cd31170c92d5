"""`plan`: what a crawl will cost, before it starts."""
