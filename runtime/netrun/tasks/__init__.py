"""The edge: a task turns what a user asks for into trials, and marks the responses."""
