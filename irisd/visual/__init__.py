"""Visual regression: capturing pages, comparing them with baselines, and explaining."""
