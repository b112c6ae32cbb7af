"""netroas.toml: its models, reading it, and writing a new one."""
