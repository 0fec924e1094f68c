"""From two page states to the few changes that caused all that differs between them."""
