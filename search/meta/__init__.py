"""The meta-GNN, which predicts the scores of designs (section 3.2 of the paper)."""
