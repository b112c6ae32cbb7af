"""Ad platforms. Each package has all that is peculiar to one: its API and its exports."""
