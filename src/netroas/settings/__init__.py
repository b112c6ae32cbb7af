"""netroas.toml: its models, reading and writing it, and the forms that edit it."""
