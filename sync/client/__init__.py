"""A device's end of the sync, for programs: an outbox on disk, and a copy of the journal."""
