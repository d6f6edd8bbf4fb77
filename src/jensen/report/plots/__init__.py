"""Figures, drawn without a display. Only a run that plots imports this package."""
