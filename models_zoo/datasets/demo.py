"""A data set for those with none at hand."""

from io import BytesIO

import numpy as np

NEIGHBOURS = 5


def digits_npz() -> bytes:
    """scikit-learn's handwritten digits (Alpaydin and Kaynak), each linked to its nearest ones."""
    from sklearn.datasets import load_digits  # slow to import, and seldom needed
    from sklearn.neighbors import kneighbors_graph

    pixels, digits = load_digits(return_X_y=True)
    edges = np.column_stack(kneighbors_graph(pixels, NEIGHBOURS).nonzero())
    stream = BytesIO()
    np.savez_compressed(stream, node_features=pixels, node_labels=digits, edges=edges)
    return stream.getvalue()
