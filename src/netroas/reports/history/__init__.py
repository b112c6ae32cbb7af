"""Why a figure moved, where it came from, and how two projects differ."""
