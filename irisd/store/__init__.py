"""What the daemon keeps. SQLAlchemy is slow to import, so `history` loads it off the loop."""
