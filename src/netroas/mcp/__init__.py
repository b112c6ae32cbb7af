"""The reports for an AI assistant, over the Model Context Protocol."""
