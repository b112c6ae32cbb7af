"""Kiwify."""
