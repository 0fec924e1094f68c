"""Plain words to actions and targets, as pure functions over tables."""
