"""Small tables that must work while a load holds the warehouse: the inbox, people and their acts.

They are a SQLite file beside a DuckDB one, and a schema of their own on PostgreSQL.
"""
