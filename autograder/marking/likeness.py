"""An order of answers in which each is like the one before."""

import numpy as np


def alike_in_a_row(texts: list[str]) -> list[int]:
    """From the first, always on to the nearest that is left, by the words that they share."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    if len(texts) < 3:
        return list(range(len(texts)))
    words = TfidfVectorizer(token_pattern=r"\w+", sublinear_tf=True, dtype=np.float32)
    vectors = words.fit_transform([f"answer {text}" for text in texts])  # so that none is empty
    likeness = (vectors @ vectors.T).toarray()
    order = [0]
    for _ in texts[1:]:
        likeness[:, order[-1]] = -1
        order.append(int(likeness[order[-1]].argmax()))
    return order
