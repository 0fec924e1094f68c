"""The page state: pixels aside, all that a page shows, as data that can be kept and compared."""
