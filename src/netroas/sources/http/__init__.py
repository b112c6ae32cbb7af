"""Talking to a platform: the client, paging, tokens, and JSON of any shape."""
