"""Writing a flow as a Playwright Test spec, from a replay of it."""
