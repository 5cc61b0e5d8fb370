"""Writes generated embeddings, with OpenGait's names and its usual shape."""

from itertools import product

import numpy as np

CHANNELS, PARTS = 256, 16


def write_embeddings(path, subjects, walks, views, noise=3.2, seed=1):
    """`noise` is against a spread of 1 between people. It leaves rank-1 well short of 100%."""
    ids = np.array(list(product(subjects, walks, views)))
    random = np.random.default_rng(seed)
    vectors = np.empty((len(subjects), len(walks) * len(views), CHANNELS, PARTS), np.float32)
    for person in vectors:
        random.standard_normal(dtype=np.float32, out=person)
        person *= noise * random.uniform(1, 1.02)
        person += random.standard_normal((CHANNELS, PARTS), np.float32)
    embeddings = vectors.reshape(-1, CHANNELS, PARTS)
    np.savez(path, labels=ids[:, 0], types=ids[:, 1], views=ids[:, 2], embeddings=embeddings)
    return path
