"""What the audits share: their list of pages, and the scratch sessions that visit them."""
