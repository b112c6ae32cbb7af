"""Mercado Pago."""
