"""Where the figures will end up, and how well that was foreseen before."""
