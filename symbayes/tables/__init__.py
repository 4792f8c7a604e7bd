"""Every table that comes in or goes out: rosters, responses, extensions, overrides and gradebooks."""
