"""`iris demo`: a small shop, and a tour of the commands on it."""
