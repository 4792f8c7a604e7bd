"""Model files: what they may say, and the records that they become."""
