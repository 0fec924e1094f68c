"""From a node or a declaration on the page to the file and line where it was written."""
