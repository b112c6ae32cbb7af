"""DuckDB and PostgreSQL, behind one interface."""
