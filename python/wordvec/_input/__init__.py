"""What a user gives in memory, as the core reads it."""
