"""Asaas."""
