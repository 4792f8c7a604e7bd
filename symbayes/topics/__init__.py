"""One file a subject: its steps, its figures and its mistakes."""
