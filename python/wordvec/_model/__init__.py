"""What trainers return, and what it answers."""
