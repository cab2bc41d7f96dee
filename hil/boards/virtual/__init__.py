"""A CH32V003 in software, which counts cycles."""
