"""People, storage, the queue and the pages."""
