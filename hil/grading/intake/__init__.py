"""From what a teacher downloaded to one submission for each student."""
