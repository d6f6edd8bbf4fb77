"""What each command computes, as results that know nothing of how they are shown."""
