"""Running localist networks: targets in, spoken words and their slips out."""
