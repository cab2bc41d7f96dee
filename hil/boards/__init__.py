"""Boards, virtual and real. They know no game."""
