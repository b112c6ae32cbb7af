"""What customers are worth, and who comes back."""
