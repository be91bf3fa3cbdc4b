"""Reading users' files as they were downloaded."""
