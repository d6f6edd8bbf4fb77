"""Every input format as one lazy `Posterior`, and the files that jensen writes."""
