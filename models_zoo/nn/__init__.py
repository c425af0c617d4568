"""Graph networks: one definition of each layer, on operations that are fast on each device."""
