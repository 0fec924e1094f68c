"""Reading a page: snapshot, screenshot, logs, inspect and js."""
