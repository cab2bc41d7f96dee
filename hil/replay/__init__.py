"""Recordings on disk: reading, importing, judging again and comparing."""
