"""The site's visits and searches."""
