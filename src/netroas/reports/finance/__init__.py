"""The statement of the whole business, and closing its months."""
