"""The one door to the browser: only this package opens pages."""
