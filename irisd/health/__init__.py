"""What is wrong with a page, told from its state alone."""
