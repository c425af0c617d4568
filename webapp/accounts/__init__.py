"""Who is asking: sign-in links, passwords and API tokens."""
