"""What changed on a page since the last look, once it runs the code that is on disk."""
