"""Settings: what there is (`known`), how files are read (`files`) and how they layer (`layers`)."""
