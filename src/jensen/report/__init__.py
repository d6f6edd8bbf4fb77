"""Results as text or pictures. A view says what to show, and a format says how."""
