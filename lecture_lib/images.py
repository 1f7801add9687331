"""The course's images: CIFAR-10, or scikit-learn's digits where CIFAR-10 cannot be had.

CIFAR-10 was collected and labelled by Alex Krizhevsky, Vinod Nair and Geoffrey Hinton.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from lecture_lib import cifar
from lecture_lib.data import split

CIFAR_CLASSES = (
    "airplane",
    "automobile",
    "bird",
    "cat",
    "deer",
    "dog",
    "frog",
    "horse",
    "ship",
    "truck",
)


@dataclass(frozen=True)
class Images:
    """Images are uint8 of shape (m, height, width, 3), and labels are 0 to 9."""

    name: str  # for figure titles
    classes: tuple[str, ...]
    train_images: np.ndarray
    train_labels: np.ndarray
    test_images: np.ndarray
    test_labels: np.ndarray

    @property
    def is_cifar(self) -> bool:
        return self.classes == CIFAR_CLASSES


def load_images() -> Images:
    """CIFAR-10, downloaded on first use. Without it, the digits, and a note on how to get it."""
    try:
        train, test = cifar.records()
    except cifar.Unavailable as reason:
        print(
            f"Using scikit-learn's 8x8 digits in place of CIFAR-10. {reason}\n"
            "Your marks do not depend on this, but the pictures and accuracies will differ from "
            "those in the text.\n"
            "To get CIFAR-10, run this cell again online. Or download it from its makers' slow "
            f"server, which can take an hour:\nput {cifar.ARCHIVE_URL}\nin {cifar.data_folder()}"
        )
        return _digits()
    return Images("CIFAR-10", CIFAR_CLASSES, *_unpack(train), *_unpack(test))


def _unpack(records: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    bands = records[:, 1:].reshape(-1, 3, 32, 32)
    return bands.transpose(0, 2, 3, 1), records[:, 0].astype(int)


@cache
def _digits() -> Images:
    from sklearn.datasets import load_digits

    digits = load_digits()
    grey = np.round(digits.images * 255 / 16).astype(np.uint8)
    images = np.repeat(grey[..., None], 3, axis=-1)
    parts = split(images, digits.target, held_out=0.2)
    return Images("digits (CIFAR-10 not found)", tuple("0123456789"), *parts)


def principal_components(images: Images, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The training and test images as coordinates along the directions in which they vary most.

    Pixels are scaled to [0, 1]. The directions come from up to 10,000 training images, and the
    one with most variance is first. The digits have too few pixels for more than 40.
    """
    from sklearn.decomposition import PCA

    def pixels(batch: np.ndarray) -> np.ndarray:
        return np.moveaxis(batch, -1, 1).reshape(len(batch), -1) / np.float32(255)

    count = count if images.is_cifar else min(count, 40)
    pca = PCA(count, svd_solver="randomized", iterated_power=3, random_state=0)
    pca.fit(pixels(images.train_images[:10_000]))

    def project(every: np.ndarray) -> np.ndarray:
        batches = (every[start : start + 5000] for start in range(0, len(every), 5000))
        return np.vstack([pca.transform(pixels(batch)) for batch in batches]).astype(float)

    return project(images.train_images), project(images.test_images)
