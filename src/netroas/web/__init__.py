"""The API and the dashboard: a front end to `Commands`, as the command is. No SQL lives here."""
