"""What grading leaves behind: tables, pages and files to upload."""
