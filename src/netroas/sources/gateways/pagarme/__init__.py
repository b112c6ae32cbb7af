"""Pagar.me."""
