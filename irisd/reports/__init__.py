"""Reports as files: HTML, JSON, JUnit and Markdown."""
