"""The `iris` command: it parses, sends and prints. Start-up time is its whole cost."""
