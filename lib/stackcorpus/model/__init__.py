"""The record, the post and the other stored shapes, and the schemas derived from them."""
