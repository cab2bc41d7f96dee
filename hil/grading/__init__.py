"""Submissions in, grades out."""
