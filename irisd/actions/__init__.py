"""Acting on a page: plain words, finding targets, performing, and telling the effect."""
