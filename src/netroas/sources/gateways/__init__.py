"""Gateways and shops. Each module or package has all that is peculiar to one."""
