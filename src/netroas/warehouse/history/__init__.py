"""Taking back, revising, tracing and erasing what is stored."""
