"""Hotmart."""
