"""What each campaign cost and kept, and what casts doubt on that."""
