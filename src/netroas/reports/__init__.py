"""Stage 4, serve. A report is a module that declares its `REPORT`, and the SQL file beside it."""
