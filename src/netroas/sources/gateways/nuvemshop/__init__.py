"""Nuvemshop, or Tiendanube, by export alone."""
