"""Records in, and each site's stored results out."""
