"""Cuts graphs into tiles, so that memory is bounded, and maps them over workers."""
