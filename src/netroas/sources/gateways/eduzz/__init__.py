"""Eduzz, by export alone."""
