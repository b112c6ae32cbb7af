"""The user's own tables: the plain layouts, a folder and a Google Sheet."""
