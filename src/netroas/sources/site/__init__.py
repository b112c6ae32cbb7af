"""The site's own figures: visits and searches."""
