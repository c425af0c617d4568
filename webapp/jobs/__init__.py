"""Work that outlives any process. The database holds it; the broker only nudges."""
