"""The state of the sources, and the checks on the stored data."""
