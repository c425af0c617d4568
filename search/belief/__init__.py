"""What is believed of the designs not yet trained: a prediction, and how unsure it is."""
