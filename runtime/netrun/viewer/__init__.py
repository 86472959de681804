"""Pages on which runs are played, and which say what happened in each, and why."""
