"""Searches: launched, advanced one result at a time, followed and delivered."""
