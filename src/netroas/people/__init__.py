"""The people of a served folder: their rights, their passwords, and what lets them in."""
