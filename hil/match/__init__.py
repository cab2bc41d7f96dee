"""The one loop that joins a referee to a board, and the recording and result that it yields."""
