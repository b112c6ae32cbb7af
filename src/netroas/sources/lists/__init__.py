"""Lists of sign-ups, as forms and e-mail tools export them."""
