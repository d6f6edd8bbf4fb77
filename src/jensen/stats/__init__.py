"""The statistics: NumPy in, NumPy out, with draws along the last axis."""
