"""Writing answers beside their queries: as JSON Lines, as CSV, or as a table on a terminal."""
