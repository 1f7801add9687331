# %% [markdown]
# # 3. Softmax and image classification
#
# CIFAR-10 is a collection of 60,000 tiny photographs, each of one of ten things: an airplane, a cat,
# a ship, and so on. To a computer a photograph is just a few thousand numbers. **How well can a
# weighted sum of those numbers tell what is in the picture?**
#
# In this assignment you take logistic regression from two classes to ten, and from hundreds of
# samples to tens of thousands. By the end you will be able to
#
# - turn images into feature vectors, and prepare them so that gradient descent works,
# - build a classifier for many classes in two ways, one-vs-all and softmax,
# - derive the cross-entropy loss and its gradient, and compute them without overflow,
# - train on 50,000 images in seconds with mini-batches,
# - see what the model has learnt and what it never can, and try it on a photo of your own.
#
# Allow four hours, in two sittings, and half an hour for the optional sections. You need the log loss
# and gradient descent from assignment 1, and the penalty and validation from assignment 2.
#
# <!-- points -->
#
# As before, use `check` and `hint(name)` freely. Now **speed matters**: the checks accept loops, but a
# loop over the pixels can make an experiment take hours. Get it right first, and then vectorise.

# %%
from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.special import expit  # the sigmoid

from lecture_lib import (
    check,
    gradient_check,
    hint,
    image_plots,
    own_loss,
    plots,
    ready,
    remembered,
    review,
    slider,
)
from lecture_lib.data import add_ones
from lecture_lib.images import load_images
from lecture_lib.lessons import softmax as lesson

# %% [markdown]
# ## 1. An image is a vector
#
# The first run of the next cell downloads the images, which takes a while.

# %% tags=["demo"]
images = load_images()
print("training images:", images.train_images.shape, "  test images:", images.test_images.shape)
image_plots.samples(images)

# %% [markdown]
# A CIFAR-10 image is 32 pixels high and 32 wide, and each pixel has a red, a green and a blue value,
# a whole number from 0 to 255. All the red values together are the red **band**. The label $y$ is
# one of $0, 1, \dots, K - 1$, and here there are $K = 10$ classes.
#
# Our models take a vector, so we unroll the image. First comes a 1, for the bias. Then comes the red
# band, row by row as you would read a page, then the green band, then the blue:
#
# $$x = (1,\ \underbrace{r_1, \dots, r_{1024}}_{\text{red}},\
# \underbrace{g_1, \dots, g_{1024}}_{\text{green}},\ \underbrace{b_1, \dots, b_{1024}}_{\text{blue}}).$$
#
# That makes $n = 1 + 32 \cdot 32 \cdot 3 = 3073$ entries. As always, $m$ such vectors are the rows
# of a matrix $X$.
#
# ### Exercise: `flatten_images`
#
# `reshape` never reorders anything. It reads the entries with the *last* axis changing fastest, and
# in `images` the last axis is the colour. `transpose` puts the axes in another order.

# %%
def flatten_images(images: np.ndarray) -> np.ndarray:
    """Each image as one row: a 1, then its red, green and blue bands, each row by row.

    images: (m, height, width, 3), with whole numbers from 0 to 255.
    Returns: (m, 1 + 3 * height * width). The pixel values stay as they are.
    """
    ### BEGIN SOLUTION
    pixels = images.transpose(0, 3, 1, 2).reshape(len(images), -1)
    return np.hstack([np.ones((len(images), 1), dtype=np.float32), pixels])
    ### END SOLUTION

# %%
check(flatten_images)

# %% tags=["demo"]
if ready(flatten_images):
    first = images.train_images[images.train_labels == 0][:1]
    lesson.plot_vector(first[0], np.asarray(flatten_images(first))[0], images.name)

# %% [markdown]
# The wiggly line is all that the classifier will ever see. Its three parts resemble one another,
# because a bright pixel is usually bright in every band, and the colour lies in their differences.
#
# Two more steps prepare the pixels for gradient descent. We **centre** them, by subtracting from
# each column its mean $\mu_j$ over the training images, and we **scale** them to a range of 1:
#
# $$x_j \leftarrow \frac{x_j - \mu_j}{255} \qquad \text{for } j \ge 1.$$
#
# This is standardising, as in assignment 1, except that all pixels share one unit and so can share
# one divisor. Section 9 measures what each step is worth.
#
# ### Exercise: `centre_pixels`
#
# The mean is an argument because every image, even a single new one, must be shifted by the *same*
# training mean.

# %%
def centre_pixels(X: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """Subtract the mean from the pixels and divide them by 255. Column 0 stays all ones.

    X: (m, n), from flatten_images. It may hold integers, and must be left unchanged.
    mean: (n - 1,), floats, the training mean of each pixel column.
    Returns: (m, n).
    """
    ### BEGIN SOLUTION
    pixels = (X[:, 1:] - mean) / 255
    return np.hstack([X[:, :1], pixels])
    ### END SOLUTION

# %%
check(centre_pixels)

# %% [markdown]
# The images hold 184 million numbers, so we prepare them a block at a time, and store them as
# `float32`, which takes half the memory of NumPy's usual `float64`.
#
# To keep the experiments quick, most of them train on a **small set**, the first 5,000 training
# images, and are measured on a **validation set**, the last 5,000. The test images stay untouched
# until section 10.

# %% tags=["demo"]
small, validation = lesson.small_and_validation(len(images.train_labels))
y_all, y_test = images.train_labels, images.test_labels
y_small, y_val = y_all[small], y_all[validation]
W_zero = np.zeros((10, 1 + images.train_images[0].size), dtype=np.float32)


@cache  # computed on the first call, and then kept
def pixel_mean() -> np.ndarray:
    return lesson.in_blocks(images.train_images[small], flatten_images)[:, 1:].mean(axis=0)


def prepare(pictures: np.ndarray) -> np.ndarray:
    return lesson.in_blocks(pictures, flatten_images, lambda X: centre_pixels(X, pixel_mean().copy()))


@cache
def small_sets() -> tuple[np.ndarray, np.ndarray]:
    return prepare(images.train_images[small]), prepare(images.train_images[validation])


if ready(flatten_images, centre_pixels):
    X_small, X_val = small_sets()
    print(f"X_small: {X_small.shape}. Pixels now run from {X_small[:, 1:].min():.2f} to {X_small[:, 1:].max():.2f}")

# %% [markdown]
# ## 2. One score for each class
#
# With two classes one score was enough, and its sign chose the class. With $K$ classes we give each
# class $k$ its own weight vector $w_k$ and its own score $s_k = w_k^\top x$. Stack the vectors as
# the rows of a matrix $W$, and $Wx$ holds all $K$ scores of one sample.
#
# | Symbol | In code | Shape | Meaning |
# |:--|:--|:--|:--|
# | $X$ | `X` | (m, n) | a sample in each row. Column 0 is all ones |
# | $y$ | `y` | (m,) | the labels, from 0 to $K - 1$ |
# | $W$ | `W` | (K, n) | a class in each row. Column 0 holds the $K$ biases |
# | $w_k$ | `W[k]` | (n,) | the bias and weights of class $k$ |
# | $s_{ik} = w_k^\top x_i$ | `scores[i, k]` | (m, K) in all | the score of class $k$ for sample $i$ |
#
# Here is an example small enough to do by hand. There are two classes, and a grey image (a single
# band) of 2 by 2 pixels:
#
# $$\text{image} = \begin{pmatrix} 40 & 36 \\ 16 & 12 \end{pmatrix}, \qquad
# x = (1, 40, 36, 16, 12), \qquad
# W = \begin{pmatrix} 2.1 & 0.5 & -1.2 & 0.1 & 2.0 \\ 0.3 & 1.0 & 0.2 & -0.5 & 0.3 \end{pmatrix}.$$
#
# Class 0 scores $2.1 + 20 - 43.2 + 1.6 + 24 = 4.5$. Class 1 scores 43.1, and wins.
#
# ### Exercise: `class_scores`

# %%
def class_scores(W: np.ndarray, X: np.ndarray) -> np.ndarray:
    """The score of every class for every sample.

    W: (K, n).  X: (m, n), with its column of ones already in place.
    Returns: (m, K), a row for each sample.
    """
    ### BEGIN SOLUTION
    return X @ W.T
    ### END SOLUTION

# %%
check(class_scores)

# %% [markdown]
# ### Exercise: `predict_class`
#
# The highest score wins. We want the winner and not its score, which is written
# $\hat y_i = \arg\max_k s_{ik}$.

# %%
def predict_class(W: np.ndarray, X: np.ndarray) -> np.ndarray:
    """The class with the highest score, for each sample. Break ties as you like.

    W: (K, n).  X: (m, n).
    Returns: (m,), each from 0 to K - 1.
    """
    ### BEGIN SOLUTION
    return np.argmax(class_scores(W, X), axis=1)
    ### END SOLUTION

# %%
check(predict_class)

# %% [markdown]
# A row of $W$ has one weight for each pixel value, so it can be folded back into a picture. Think of
# it as a **template**: the dot product $w_k^\top x$ is large when the image is bright where the
# template is bright, and dark where it is dark.
#
# That suggests a classifier that needs no training. Let the template of each class be its average
# (centred) image. Guessing would be right 10% of the time.

# %% tags=["demo"]
def accuracy(W: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    return np.mean(np.asarray(predict_class(W, X)) == y)


def averages() -> np.ndarray:
    return np.array([small_sets()[0][y_small == k].mean(axis=0) for k in range(10)])


if ready(flatten_images, centre_pixels, predict_class):
    W_average, X_val = averages(), small_sets()[1]
    image_plots.weights(W_average, images, "Average images as templates")
    print(f"validation accuracy: {accuracy(W_average, X_val, y_val):.1%}")

# %% [markdown]
# On CIFAR-10 the averages are right about a quarter of the time. (Mid-grey is a weight of 0, brighter
# is positive and darker is negative.) An average shows what a class looks like, but not what *sets it
# apart*: airplane and ship are both mostly blue. For that we have to learn the weights.
#
# ## 3. One against all
#
# We already know how to learn a yes-or-no question, so ask ten of them. Is it an airplane, or
# anything else? Is it an automobile, or anything else? This is **one-vs-all**: row $k$ of $W$ is a
# logistic regression whose output $g(s_{ik})$, with $g$ the sigmoid, estimates the probability of
# class $k$. We predict the class whose classifier is most confident. Since $g$ always rises, that is
# the class with the highest score, and `predict_class` needs no change.
#
# Classifier $k$ needs 0/1 labels of its own. We collect them in a matrix of **targets** $T$:
#
# $$t_{ik} = \begin{cases} 1 & \text{if } y_i = k \\ 0 & \text{otherwise,} \end{cases} \qquad
# \text{so } y = (2, 0, 2) \text{ with } K = 3 \text{ gives }
# T = \begin{pmatrix} 0 & 0 & 1 \\ 1 & 0 & 0 \\ 0 & 0 & 1 \end{pmatrix}.$$
#
# Column $k$ holds the labels for classifier $k$. Each row has a single 1, so this is also called
# *one-hot* coding.
#
# ### Exercise: `one_vs_all_targets`

# %%
def one_vs_all_targets(y: np.ndarray, classes: int) -> np.ndarray:
    """The matrix T, in which T[i, k] is 1 if y[i] is k, and 0 otherwise.

    y: (m,), integers from 0 to classes - 1. Some classes may not occur in y.
    Returns: (m, classes).
    """
    ### BEGIN SOLUTION
    return (y[:, None] == np.arange(classes)).astype(np.float32)
    ### END SOLUTION

# %%
check(one_vs_all_targets)

# %% [markdown]
# ### Exercise: `one_vs_all_gradient`
#
# Add up the ten mean log losses. The gradient of that total has the shape of $W$, with one slope for
# each weight. Only classifier $k$ depends on $w_k$, so row $k$ is the gradient that you derived in
# assignment 1: the mean of error times feature.
#
# Work out what the error of classifier $k$ on sample $i$ is, and then find the single matrix product
# that gives all the rows at once. SciPy's sigmoid, `expit`, is already imported.

# %%
def one_vs_all_gradient(W: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Row k is the gradient of the mean log loss of "class k against the rest". No penalty.

    W: (K, n).  X: (m, n).  y: (m,), from 0 to K - 1. Some classes may not occur in y.
    Returns: (K, n).
    """
    ### BEGIN SOLUTION
    errors = expit(class_scores(W, X)) - one_vs_all_targets(y, len(W))
    return errors.T @ X / len(y)
    ### END SOLUTION

# %%
check(one_vs_all_gradient)

# %% [markdown]
# Having the shape of $W$, the gradient can be drawn as pictures too. Below is the downhill direction
# at $W = 0$, computed from the whole small set (right) and from only a **batch** of it (left).

# %% tags=["demo"]
def downhill(count: int) -> np.ndarray:
    return -np.asarray(one_vs_all_gradient(W_zero, X_small[:count], y_small[:count]))


def draw_batch(left: plots.Axes, right: plots.Axes, batch_size: int = 500) -> None:
    lesson.plot_directions(left, right, directions, batch_size, images)


if ready(flatten_images, centre_pixels, one_vs_all_gradient):
    X_small, X_val = small_sets()
    batch_sizes = [10, 50, 100, 200, 500, 1000]
    directions = {count: downhill(count) for count in [*batch_sizes, len(y_small)]}
    slider(draw_batch, panels=2, batch_size=batch_sizes)

# %% [markdown]
# You have seen the right-hand pictures before: the first step of learning heads for the average
# images. Later steps correct the mistakes that those make.
#
# On the left, ten images give mostly noise. A few hundred give a rough version of the same pictures,
# for a small part of the work. The title gives the angle between the two directions, as vectors of
# 30,730 numbers. Rough is enough: any direction less than 90° from the true one leads downhill.
#
# ## 4. Mini-batches
#
# One exact gradient on CIFAR-10 visits 50,000 images, and then we take a single step. But the
# gradient is a *mean* over samples, and a mean can be estimated from a random few, as an opinion
# poll does. The estimate is right on average, and its error shrinks as one over the square root of
# the batch size. So a batch 100 times larger costs 100 times more, and is only 10 times more
# accurate. Many rough steps are a better buy than a few exact ones.
#
# This is mini-batch **stochastic gradient descent** (SGD):
#
# 1. Put the $m$ samples in a random order, and cut that order into batches of $B$ samples.
# 2. For each batch in turn, take one step: $\;W \leftarrow W - \varepsilon \cdot
#    (\text{the gradient on that batch alone})$.
# 3. That was one **epoch**: about $m / B$ steps, which used each sample once. Repeat.
#
# ### Exercise: `minibatch_sgd`
#
# Write it for any gradient. `rng.permutation(m)` gives the numbers 0 to $m - 1$ in a random order.
# Shuffle these row numbers and not `X` itself, which is large and belongs to the caller.
#
# The result is random, so the check watches the batches that you hand to `gradient`, and the steps
# that you take. Any sound way of drawing the batches passes, including drawing each one afresh from
# all the rows, as long as each epoch gets new ones.

# %%
def minibatch_sgd(
    gradient: Callable,
    W0: np.ndarray,
    X: np.ndarray,
    y: np.ndarray,
    step: float,
    batch_size: int,
    epochs: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Start at W0, and take about m / batch_size steps in each epoch, each on a random batch.

    gradient: gradient(W, X_batch, y_batch) returns the mean gradient on a batch, shaped like W.
    W0: (K, n).  X: (m, n).  y: (m,). Leave all three unchanged. The rows may be in any order.
    batch_size: at most m, and need not divide m. A short last batch may be used or dropped.
    Returns: (K, n), the last W.
    """
    ### BEGIN SOLUTION
    W = W0
    for _ in range(epochs):
        order = rng.permutation(len(y))
        for start in range(0, len(y), batch_size):
            rows = order[start : start + batch_size]
            W = W - step * gradient(W, X[rows], y[rows])
    return W
    ### END SOLUTION

# %%
check(minibatch_sgd)

# %% [markdown]
# Train one-vs-all on the small set with three batch sizes. The largest is the whole set, which makes
# it plain gradient descent. An epoch is about the same arithmetic whatever the batch size.

# %% tags=["demo"]
ONE_VS_ALL = (flatten_images, centre_pixels, predict_class, one_vs_all_gradient, minibatch_sgd)


def one_epoch(gradient: Callable, W: np.ndarray, X: np.ndarray, step: float, batch_size: int) -> np.ndarray:
    W = minibatch_sgd(lesson.in_float32(gradient), W.copy(), X, y_small, step, batch_size, 1, shuffler)
    return np.asarray(W, dtype=np.float32)


shuffler = np.random.default_rng(0)
if ready(*ONE_VS_ALL):
    X_small, X_val = small_sets()
    curves = {}
    for size in (50, 500, len(y_small)):
        path = [W_zero]
        for _ in range(6):
            path.append(one_epoch(one_vs_all_gradient, path[-1], X_small, 0.02, size))
        curves[size] = [accuracy(W, X_val, y_val) for W in path]
    lesson.plot_epochs(curves, images.name)

# %% [markdown]
# On CIFAR-10, one epoch of small batches beats six epochs of exact gradients. It took 100 steps
# where they took six. Smaller is not better for ever, though. Tiny batches are so noisy that the
# step must shrink, and NumPy handles a few hundred rows at once far more efficiently than one at a
# time. We shall use 200.
#
# ### Question 1
#
# Suppose that the training images are stored sorted by class, all the airplanes first and all the
# trucks last, and that you forget to shuffle. What will the model tend to predict at the end of an
# epoch, and why? Would plain gradient descent, on all the images at once, suffer too?

# %% [markdown] question="sorted_data" points=2
# It will favour the classes that came last: far too many trucks, and hardly ever an airplane. Each
# batch holds a single class, so its gradient is not an estimate of the full gradient. On the last
# few dozen batches the loss is lowered simply by raising the truck score and lowering the others
# whatever the image, and those steps undo what was learnt before. Plain gradient descent is not
# affected: its gradient is a mean over all the samples, and a mean does not depend on their order.
#
# Marking:
# - 1 point: predicts a bias towards the last classes, as the last batches hold nothing else.
# - 1 point: says that the full gradient is the same in any order.

# %% tags=["demo"]
review("sorted_data")

# %% [markdown]
# One refinement remains. Near the bottom the true gradient fades but the noise of the batches does
# not, so with a fixed step $W$ jitters for ever. The cure is to let the step fall towards 0.
#
# The function `train` does all our training from here on. It calls your SGD 50 times, each time on
# the next block of 5,000 images and with a slightly shorter step. That comes to 50 epochs of the
# small set, or 5 epochs of all of CIFAR-10.
#
# **Predict.** Each of the ten classifiers reports a probability for its own class. For one image,
# what will the ten add up to?
#
# - [ ] Exactly 1 :: Each sigmoid sees only its own score. What would enforce that?
# - [ ] About 5 :: That is so at $W = 0$. But each classifier learns that its answer is usually no.
# - [x] Sometimes more than 1, sometimes less :: Each is trained alone.

# %% tags=["demo"]
def train(gradient: Callable, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    rng, gradient = np.random.default_rng(0), lesson.in_float32(gradient)
    blocks = [slice(start, start + 5000) for start in range(0, len(y), 5000)]
    W = np.zeros((10, X.shape[1]), dtype=np.float32)
    for done in range(50):
        rows, step = blocks[done % len(blocks)], 0.08 * (1 - done / 50)
        W = np.asarray(minibatch_sgd(gradient, W, X[rows], y[rows], step, 200, 1, rng), np.float32)
    return W

# %% tags=["demo"]
if ready(class_scores, *ONE_VS_ALL):
    X_small, X_val = small_sets()
    W_one_vs_all = train(one_vs_all_gradient, X_small, y_small)
    print(f"validation accuracy: {accuracy(W_one_vs_all, X_val, y_val):.1%}")
    lesson.plot_totals(expit(class_scores(W_one_vs_all, X_val)).sum(axis=1), images.name)

# %% [markdown] tags=["reveal"]
# Learning has lifted the accuracy on CIFAR-10 from about a quarter to over a third. But every image
# belongs to exactly one class, so its ten probabilities ought to add up to 1, and they do not.
# Nothing tells the ten classifiers about one another: two may both be sure, or none.

# %% [markdown]
# **A good place to stop.** When you come back, click here and choose Run > Run All Above Selected Cell.
#
# ## 5. Softmax
#
# We want probabilities that fit together, so we must turn $K$ scores into $K$ positive numbers
# that add up to 1, with higher scores getting more. The exponential makes them positive, and
# dividing by the total does the rest. This is the **softmax** function:
#
# $$p_k = \frac{e^{s_k}}{\sum_{l} e^{s_l}},$$
#
# where $l$ runs over all $K$ classes. We read $p_k$ as the probability that $y = k$. Now the classes
# compete: one can gain only what the others lose.
#
# Notice that $\log(p_k / p_l) = s_k - s_l$. In assignment 1 the score was the log of the odds; here
# a *difference* of scores is. Only differences matter, and subtracting the same number $c$ from all
# of a sample's scores changes nothing:
#
# $$\frac{e^{s_k - c}}{\sum_l e^{s_l - c}} = \frac{e^{-c}\,e^{s_k}}{e^{-c}\sum_l e^{s_l}} = p_k.$$
#
# We need that freedom. In `float32`, $e^{89}$ already overflows to infinity, and $\infty / \infty$
# is NaN. So choose $c$ to be the sample's **largest score**. Then no exponential exceeds 1, and one
# of them equals 1, so the total can neither overflow nor vanish.
#
# ### Exercise: `softmax`
#
# Each row is a sample, with its own largest score and its own total. `axis=1` makes `max` and `sum`
# work along each row, and `keepdims=True` leaves the result as a column, (m, 1), which lines up with
# the rows.

# %%
def softmax(scores: np.ndarray) -> np.ndarray:
    """The softmax of each row.

    scores: (m, K), which must be left unchanged. Entries may be as large as ±3000.
    Returns: (m, K). Each row adds up to 1.
    """
    ### BEGIN SOLUTION
    powers = np.exp(scores - scores.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)
    ### END SOLUTION

# %%
check(softmax)

# %% [markdown]
# The sliders multiply four scores by `scale` and add `shift`. Try to change the winner.

# %% tags=["demo"]
def draw_softmax(left: plots.Axes, right: plots.Axes, scale: float = 1, shift: float = 0) -> None:
    scores = scale * np.array([[1.0, 0.6, -1.0, -0.2]]) + shift
    lesson.plot_softmax(left, right, scores[0], np.asarray(softmax(scores.copy()))[0])


if ready(softmax):
    slider(draw_softmax, panels=2, scale=[0, 0.5, 1, 2, 4, 8, 12], shift=range(-4, 5, 2))

# %% [markdown]
# The shift does nothing at all. The scale sets the confidence: at 0 the classes are equally likely,
# and at 12 the highest score takes almost everything. Hence the name, a *soft* way to pick the
# maximum. The order of the classes never changes, so `predict_class` is still all we need to predict.
#
# ## 6. Cross-entropy
#
# The loss comes from the likelihood, as in assignment 1. Write $p_{ik}$ for the probability that the
# model gives to class $k$ for sample $i$. Then it gives $p_{i,y_i}$ to the label that was really
# observed, and the product of these to all the labels together. Take the log and change the sign,
# and maximising the likelihood becomes minimising a sum of costs
#
# $$L_i = -\log p_{i,y_i} = -\sum_k t_{ik} \log p_{ik}.$$
#
# The two forms agree because row $i$ of $T$ is 1 at the true class and 0 elsewhere. The second form
# has a name. For two distributions $t$ and $p$, information theory calls
# $H(t, p) = -\sum_k t_k \log p_k$ their **cross-entropy**: your average surprise, $-\log p_k$, if
# you believe $p$ while the outcomes follow $t$. It is smallest when $p = t$. Our $t$ puts all its
# probability on the true class.
#
# Take the mean, and add a penalty on the weights that spares the biases in column 0:
#
# $$J(W) = \frac{1}{m}\sum_{i=1}^{m} L_i + \frac{\lambda}{2}\sum_{k}\sum_{j \ge 1} W_{kj}^2.$$
#
# **Why $\lambda/2$, when assignment 2 had $\lambda/(2m)$?** Because of mini-batches. Your function
# sees only the batch, so its $m$ is the batch size, and dividing by that would make the penalty
# stronger whenever we chose smaller batches. With $\lambda/2$, the loss on a batch is on average the
# loss on the whole set. It is the same penalty in other units: this $\lambda$ is assignment 2's
# divided by the size of the training set.
#
# **The log needs care too.** If the true class scores 1000 less than another, even a safe softmax
# rounds its probability to 0, and the log gives $-\infty$ where the cost should be 1000. So again we
# work from the scores. Put the softmax into $L_i$:
#
# $$L_i = \log\sum_l e^{s_{il}} - s_{i,y_i}.$$
#
# These exponentials can still overflow. The cure is called the **log-sum-exp** trick, and you can find
# it yourself: what did section 5 allow you to do to a row of scores?
#
# ### Exercise: `softmax_loss`
#
# To pick one entry from each row of a matrix, index with two arrays: `A[[0, 1, 2], [2, 0, 2]]` gives
# `A[0, 2]`, `A[1, 0]` and `A[2, 2]`.

# %%
def softmax_loss(W: np.ndarray, X: np.ndarray, y: np.ndarray, lam: float) -> float:
    """The mean cross-entropy, plus lam / 2 times the sum of the squared weights, biases spared.

    W: (K, n).  X: (m, n).  y: (m,), from 0 to K - 1. Some classes may not occur in y.
    Returns: one number, which is exact even when the scores are huge.
    """
    ### BEGIN SOLUTION
    scores = class_scores(W, X)
    shifted = scores - scores.max(axis=1, keepdims=True)
    costs = np.log(np.exp(shifted).sum(axis=1)) - shifted[np.arange(len(y)), y]
    return np.mean(costs) + lam / 2 * np.sum(W[:, 1:] ** 2)
    ### END SOLUTION

# %%
check(softmax_loss)

# %% [markdown]
# **Predict.** At $W = 0$ every class gets 1/10, and the loss is $\log 10 = 2.303$. Check for $\log K$
# whenever you start to train a classifier. On CIFAR-10 the average images of section 2 beat guessing.
# Their loss will be
#
# - [ ] lower than that :: Accuracy counts only the winners. The loss also asks how sure the model was.
# - [x] higher than that :: Their scores are large, so their many mistakes are confident ones.
# - [ ] the same :: That needs equal scores for all classes, and these templates differ.

# %% tags=["demo"]
if ready(flatten_images, centre_pixels, predict_class, softmax_loss):
    W_average, X_val = averages(), small_sets()[1]
    factors = [*np.linspace(0, 0.15, 31).tolist(), 1]
    losses = [softmax_loss(factor * W_average, X_val[:1000], y_val[:1000], 0.0) for factor in factors]
    print(f"loss at W = 0: {losses[0]:.3f}   with the average images: {losses[-1]:.3f}")

    ax = plots.panels()
    ax.plot(factors[:-1], losses[:-1])
    ax.axhline(np.log(10), color=plots.GREY, linestyle="dashed", label="log 10")
    ax.set(xlabel="factor on the average images", ylabel="validation loss")
    ax.set_title(f"The same predictions, different losses: {images.name}")
    ax.legend(loc="upper left")

# %% [markdown] tags=["reveal"]
# On CIFAR-10 the averages at full strength are far worse than knowing nothing, because they are sure
# of themselves and usually wrong. The curve tones them down by a positive factor. That changes no
# prediction, and so not the accuracy, yet the right factor takes the loss below $\log 10$.
# Cross-entropy rewards being right *and* knowing how sure to be.

# %% [markdown]
# ## 7. The gradient
#
# Use the chain rule, as before: a weight moves a score, and the score moves the cost.
#
# **The score moves the cost.** Differentiate $L_i = \log\sum_l e^{s_{il}} - s_{i,y_i}$ with respect
# to one score, $s_{ik}$. The first term gives a fraction that you will recognise. For the second, ask
# whether $k$ is the true class.
#
# **The weight moves the score.** $W_{kj}$ appears only in the scores of class $k$, where it
# multiplies $x_{ij}$. Take the mean over the samples, and add the derivative of the penalty.
#
# Your result should read as a rule for templates. A step downhill adds some of each image to the
# template of its true class, and subtracts some from every other template, in proportion to how far
# that class was fooled.
#
# ### Exercise: `softmax_gradient`

# %%
def softmax_gradient(W: np.ndarray, X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    """The gradient of softmax_loss with respect to W.

    W: (K, n), which must be left unchanged.  X: (m, n).
    y: (m,), from 0 to K - 1. Some classes may not occur in y.
    Returns: (K, n).
    """
    ### BEGIN SOLUTION
    errors = softmax(class_scores(W, X)) - one_vs_all_targets(y, len(W))
    gradient = errors.T @ X / len(y)
    gradient[:, 1:] += lam * W[:, 1:]
    return gradient
    ### END SOLUTION

# %%
check(softmax_gradient)

# %% [markdown]
# ## 8. Two tests on small data (optional)
#
# Before trusting new code with 30,730 weights, try it on nine. The data are 178 wines from three
# varieties of grape, with two chemical measurements of each.
#
# **Against scikit-learn.** Given more than two classes, `LogisticRegression` fits the softmax model.
# It minimises $C\sum_i L_i + \frac{1}{2}\sum_k\sum_{j \ge 1} W_{kj}^2$. Divide that by $Cm$, which
# does not move the minimum, and you have our $J$ with
#
# $$\lambda = \frac{1}{Cm}.$$
#
# (In the units of assignment 2 it is $\lambda = 1/C$.) The loss is convex, so a right loss and
# gradient must lead to the same model. To reach the very bottom, we hand yours to SciPy's
# `minimize`, as in assignment 2.

# %% tags=["demo"]
if ready(predict_class, softmax_loss, softmax_gradient):
    from sklearn.linear_model import LogisticRegression

    wines, grape = lesson.wines()
    X_wine, wine_lam = add_ones(wines), 0.05
    error = gradient_check(
        lambda W: softmax_loss(W, X_wine, grape, wine_lam),
        lambda W: softmax_gradient(W, X_wine, grape, wine_lam),
        np.random.default_rng(0).normal(size=(3, 3)),
    )
    W_wine = lesson.minimise(softmax_loss, softmax_gradient, X_wine, grape, wine_lam)
    library = LogisticRegression(C=1 / (wine_lam * len(grape)), tol=1e-10).fit(wines, grape)
    print(f"gradient check: {error:.0e}\nyour W:\n{np.round(W_wine, 4)}")
    print(f"scikit-learn's:\n{np.round(np.column_stack([library.intercept_, library.coef_]), 4)}")

    ax = plots.panels()
    lesson.plot_wines(ax, wines, grape)
    plots.regions(ax, lambda P: predict_class(W_wine, add_ones(P)), classes=3, steps=300)

# %% [markdown]
# The two agree, and the borders are straight: softmax is a linear classifier.
#
# **Against assignment 1.** With $K = 2$, divide the top and bottom of the softmax by $e^{s_1}$:
#
# $$p_1 = \frac{e^{s_1}}{e^{s_0} + e^{s_1}} = \frac{1}{1 + e^{-(s_1 - s_0)}}
# = g\big((w_1 - w_0)^\top x\big).$$
#
# So two-class softmax *is* logistic regression, with $\theta = w_1 - w_0$.
#
# The penalties differ by a factor. The cheapest way to make a given difference $\theta$ is to split
# it evenly, with weights $w_1 = \theta/2$ and $w_0 = -\theta/2$. Their squares add up to only half
# of the squares of $\theta$. To get the same model, softmax therefore needs *twice* the $\lambda$ of
# logistic regression. We test this on two of the grapes, where scikit-learn fits a single $\theta$.

# %% tags=["demo"]
if ready(softmax_loss, softmax_gradient):
    from sklearn.linear_model import LogisticRegression

    wines, grape = lesson.wines()
    X_wine, wine_lam, two = add_ones(wines), 0.05, grape < 2
    w0, w1 = lesson.minimise(softmax_loss, softmax_gradient, X_wine[two], grape[two], 2 * wine_lam)
    library = LogisticRegression(C=1 / (wine_lam * two.sum()), tol=1e-10).fit(wines[two], grape[two])
    print("your w0:                 ", np.round(w0, 4))
    print("your w1:                 ", np.round(w1, 4))
    print("w1 - w0, at twice lam:   ", np.round(w1 - w0, 4))
    print("logistic regression, lam:", np.round(np.append(library.intercept_, library.coef_), 4))

# %% [markdown]
# ## 9. Choosing the step and the penalty
#
# Back to the images. To find a step size, try many, spaced by factors, for one epoch each. We do so
# three times: on the raw pixels, on scaled ones, and on scaled and centred ones.
#
# **Predict.** Which preparation can you skip, if you choose the step well?
#
# - [ ] Centring :: A step size stretches all directions alike. It cannot reshape a narrow valley.
# - [x] Scaling :: All pixels share one divisor, so a smaller step does nearly the same job.
# - [ ] Neither :: A change of step size can undo one of the two.

# %% tags=["demo"]
SOFTMAX = (flatten_images, centre_pixels, predict_class, minibatch_sgd, softmax_loss, softmax_gradient)


def penalised(lam: float) -> Callable:
    return lambda W, X_batch, y_batch: softmax_gradient(W, X_batch, y_batch, lam)


if ready(*SOFTMAX):
    X_small, X_val = small_sets()
    steps, curves = np.logspace(-8, 0, 17).tolist(), {}
    with np.errstate(all="ignore"):  # some of these steps are absurdly long
        for name, (X_fit, X_held) in lesson.preparations(pixel_mean(), X_small, X_val[:1000]):
            fits = [one_epoch(penalised(0.0), W_zero, X_fit, step, 200) for step in steps]
            curves[name] = [softmax_loss(W, X_held, y_val[:1000], 0.0) for W in fits]
    lesson.plot_steps(steps, curves, images.name)

# %% [markdown] tags=["reveal"]
# Each curve stays at $\log 10$ while the step is too short, dips, and shoots up when it is too long.
#
# **Scaling** slides the curve sideways. Pixels 255 times larger make the gradient 255 times larger,
# and every change in a weight then moves the score 255 times further. So the step has to be
# $255^2 = 65{,}025$ times smaller. Scaling just puts the good steps where you would look for them.
#
# **Centring** makes the dip deeper. Uncentred pixels are all positive, so all the images point in
# much the same direction, and across that direction the loss is a steep, narrow valley. A step short
# enough not to bounce out of it barely moves in the other directions, which are the ones that tell
# the classes apart. With centred CIFAR-10 the best steps are around 0.1 to 0.3, close to the cliff,
# and `train` keeps a safe distance by starting at 0.08.

# %% [markdown]
# Now for the penalty. The model has 30,730 weights and the small set only 5,000 samples, so there
# is room to overfit. We train with several values of $\lambda$, and choose by the cross-entropy on
# the validation set (with no penalty added), which is less noisy than the accuracy.

# %% tags=["demo"]
LAMS = (0, 0.01, 0.03, 0.1, 1)


@remembered
def small_model(lam: float) -> np.ndarray:
    return train(penalised(lam), small_sets()[0], y_small)


def validation_loss(lam: float) -> float:
    return softmax_loss(small_model(lam), small_sets()[1], y_val, 0.0)


def best_lam() -> float:
    return min(LAMS, key=validation_loss)


def draw_penalty(left: plots.Axes, right: plots.Axes, lam: float = 0.01) -> None:
    lesson.plot_search(left, right, models, accuracies, lam, images)


if ready(*SOFTMAX):
    X_small, X_val = small_sets()
    models, accuracies = {lam: small_model(lam) for lam in LAMS}, {}
    print("  lam   training accuracy   validation accuracy   validation loss")
    for lam, W in models.items():
        accuracies[lam] = accuracy(W, X_small, y_small), accuracy(W, X_val, y_val)
        print(f"{lam:5g}{accuracies[lam][0]:20.1%}{accuracies[lam][1]:22.1%}{validation_loss(lam):18.3f}")
    print(f"lowest validation loss at lam = {best_lam()}")
    slider(draw_penalty, panels=2, lam=list(models))

# %% [markdown]
# On CIFAR-10 with no penalty, the model does far better on the images that it has seen than on new
# ones, and its templates are speckled: they have fitted the accidents of particular images. A large
# $\lambda$ closes the gap by making both worse, and smooths the templates towards the blurry
# averages of section 2.
#
# The best value is small, and does hardly better than none. Starting from 0 and stopping after 50
# epochs has already kept the weights small: a short training run acts as a penalty of its own.
#
# ## 10. All the images
#
# Now train on the whole training set, validation images included, since they have done their job.
# More data needs less penalty. A good rule is to keep $\lambda m$ fixed: ten times the images, a tenth
# of the $\lambda$. Then, with every choice made, we open the test set.

# %% tags=["demo"]
@remembered
def final_models() -> tuple[np.ndarray, np.ndarray]:
    """Softmax and one-vs-all, trained on all the training images."""
    X_all, lam = prepare(images.train_images), best_lam() * len(y_small) / len(y_all)
    with lesson.timed(f"softmax on {len(y_all):,} images with lam = {lam:.2g}"):
        W = train(penalised(lam), X_all, y_all)
    return W, train(one_vs_all_gradient, X_all, y_all)


if ready(one_vs_all_gradient, *SOFTMAX):
    W_final, W_rival = final_models()
    X_test = prepare(images.test_images)
    print(f"Test accuracy on {images.name}")
    for name, W in (("average images", averages()), ("one-vs-all", W_rival), ("softmax", W_final)):
        print(f"{name:>16}: {accuracy(W, X_test, y_test):.1%}")
    image_plots.gallery(
        image_plots.templates(W_final), images.classes, f"What softmax learnt: {images.name}", columns=5
    )

# %% [markdown]
# Here is the answer to our opening question. On CIFAR-10 a weighted sum of pixels is right about 41%
# of the time: four times better than guessing, and far short of a person, at well over 90%.
# One-vs-all is within a point or so. What softmax adds is mainly probabilities that fit together.
#
# Look at the CIFAR-10 templates. The frog is a green blob, the deer is a brown one on green, and the
# automobile has a windscreen. The horse seems to have a neck and head at each end.
#
# ### Question 2
#
# No horse in the training set has two heads. Why does the template? Would more images or longer
# training give it one head? Say what you would have to change.

# %% [markdown] question="two_headed_horse" points=2
# Some horses face left and some face right, and the model has a single template for the class. To
# give a high score to both kinds it must put weight on both head positions, so the template is a
# blend of them. More images or epochs only estimate the same blend more precisely: the limit is the
# model, whose score is one weighted sum. It would need several templates for each class, with the
# best match counting, or non-linear features, or features that do not depend on the pose.
#
# Marking:
# - 1 point: explains that one template must serve horses that face both ways.
# - 0.5 points: says that more images or more training cannot help.
# - 0.5 points: proposes a change to the model or the features that could help.
#
# Turning every horse to face the same way counts as such a change.

# %% tags=["demo"]
review("two_headed_horse")

# %% [markdown]
# One number hides which mistakes are made. The **confusion matrix** has a row for each true class
# and a column for each predicted class, so the right answers lie on its diagonal.

# %% tags=["demo"]
if ready(class_scores, softmax, one_vs_all_gradient, *SOFTMAX):
    from sklearn.metrics import confusion_matrix

    W_final, X_test = final_models()[0], prepare(images.test_images)
    counts = confusion_matrix(y_test, predict_class(W_final, X_test))
    image_plots.confusion(plots.panels(figsize=(6, 5.2)), counts, images.classes, f"Test set: {images.name}")
    lesson.plot_worst_mistakes(np.asarray(softmax(np.asarray(class_scores(W_final, X_test)))), images)

# %% [markdown]
# On CIFAR-10, airplanes are taken for ships, automobiles and trucks for each other, and cats for
# dogs. Vehicles are mostly mistaken for vehicles, and animals for animals. The most confident
# mistakes show why: the model goes by the broad layout of colours, background included.
#
# ## 11. What the model cannot see
#
# Choose one random rearrangement of the pixel positions, and apply that same rearrangement to every
# image. Then train again on the small set.
#
# **Predict.** You will not be able to recognise a single picture. How much accuracy will the model lose?
#
# - [ ] Nearly all :: You need shapes to recognise a picture. Does a weighted sum?
# - [ ] About half :: That supposes that half of its skill comes from knowing which pixels are neighbours.
# - [x] None :: Every pixel still has a weight of its own.

# %% tags=["demo"]
if ready(*SOFTMAX):
    X_small, X_val = small_sets()
    lesson.plot_scrambled(images)
    W_scrambled = train(penalised(best_lam()), lesson.scramble_columns(X_small), y_small)
    print(f"validation accuracy, original:  {accuracy(small_model(best_lam()), X_val, y_val):.1%}")
    print(f"validation accuracy, scrambled: {accuracy(W_scrambled, lesson.scramble_columns(X_val), y_val):.1%}")

# %% [markdown] tags=["reveal"]
# None at all. (If you see a small difference, your SGD may be drawing its batches without `rng`.)
#
# The model makes no use of which pixels are neighbours, and that is where edges, shapes and textures
# live. *Convolutional networks* are built around exactly that information, and pass 90% on CIFAR-10.
# Their last layer is usually the softmax classifier that you have just written.

# %% [markdown]
# ### Question 3
#
# Use the formula for a score to explain why the accuracy is unchanged: how is `W_scrambled` related
# to the original weights? Then say what you expect if we keep the *original* model and move every
# test image eight pixels to the right, a change that would hardly trouble you. Why?

# %% [markdown] question="scrambled_pixels" points=2
# A score is $\sum_j W_{kj} x_j$, and a sum does not depend on the order of its terms. Rearranging
# the columns of $X$ rearranges the columns of every gradient in the same way, so from $W = 0$
# training finds the original weights, rearranged likewise, and every score is the same. Moving only
# the test images is different: each weight is tied to one position, and now meets another pixel than
# the one it was trained on. The object no longer lines up with its template, so the accuracy falls,
# though not to chance, since broad colours such as sky and grass still match.
#
# Marking:
# - 1 point: explains that the weights are rearranged like the pixels, so no score changes.
# - 1 point: explains that moving only the test images hurts, as weights are tied to positions.

# %% tags=["demo"]
review("scrambled_pixels")

# %% [markdown]
# ## 12. Your own photo (optional)
#
# The model has one weight for each pixel value, so a new image must have exactly the size of the
# training images. We cut the largest square from the middle of the photo, shrink it to 32 by 32, and
# prepare it with the *training* mean.
#
# Put a JPEG or PNG file beside this notebook, and write its name below in quotes, as `"my_cat.jpg"`.
# With `None` you get a photo of a Chinese temple, which is in none of the ten classes.

# %% tags=["demo"]
PHOTO = None

if ready(class_scores, softmax, one_vs_all_gradient, *SOFTMAX):
    photo, shrunk = lesson.load_photo(PHOTO, side=images.train_images.shape[1])
    scores = np.asarray(class_scores(final_models()[0], prepare(shrunk[None])))
    lesson.plot_photo(photo, shrunk, np.asarray(softmax(scores))[0], images)

# %% [markdown]
# It names one of the ten regardless. The probabilities have to add up to 1, so "none of these" is
# not an answer that softmax can give. Try a few photos, and see whether the object or the background
# decides.
#
# ## 13. A problem of your own
#
# On CIFAR-10 the model misses most of the cats, class 3. Suppose that those matter most to you. Your
# key picks a loss that counts them more, and changes the cost of each image. It also divides the scores
# by a **temperature**, which softens the probabilities as a small `scale` did in section 5.
#
# Type your student number or any word, and keep it when you hand in.

# %%
### BEGIN SOLUTION
key_3 = "worked example"
### END SOLUTION

# %%
check("key_3")

# %% [markdown]
# ### Exercise: `my_softmax_gradient`
#
# Derive the gradient of your $J$ on paper. This time the softmax will not cancel so neatly, so begin
# with $\partial p_{il} / \partial u_{ik}$, once for $l = k$ and once for $l \ne k$. You may call your
# earlier functions. Finite differences earn nothing.

# %%
def my_softmax_gradient(W: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The gradient of your own loss with respect to W.

    W: (K, n), with K at least 4.  X: (m, n).  y: (m,). Some classes may not occur in y.
    Returns: (K, n).
    """
    ### BEGIN SOLUTION
    # This key adds 0.2 times the squared distance from p to t, whose derivative by p is 0.4 (p - t).
    P = np.asarray(softmax(X @ W.T / 1.2))
    errors = P - one_vs_all_targets(y, len(W))
    slopes = errors + 0.4 * P * (errors - np.sum(errors * P, axis=1, keepdims=True))
    slopes[y == 3] *= 5
    return slopes.T @ X / (1.2 * len(y))
    ### END SOLUTION

# %%
check(my_softmax_gradient)

# %% tags=["demo"]
if ready(my_softmax_gradient, *SOFTMAX):
    X_small, X_val = small_sets()
    print(f"Class 3 is '{images.classes[3]}'.\n\nloss            validation accuracy   class 3 found   false alarms")
    for name, W in (("cross-entropy", small_model(0)), ("your own", train(my_softmax_gradient, X_small, y_small))):
        said = predict_class(W, X_val) == 3
        print(f"{name:14}{accuracy(W, X_val, y_val):21.1%}{said[y_val == 3].mean():16.1%}{said[y_val != 3].sum():15d}")

# %% [markdown]
# On CIFAR-10 your model finds many more of the cats, and pays by calling many other things cats. It
# sees no better than before: your loss has told it which mistakes you mind.
#
# ## Recap
#
# - An image becomes a vector, scaled and centred with the training mean. Each row of $W$ is a
#   template for one class, and the highest score wins.
# - One-vs-all trains $K$ separate logistic regressions. Softmax trains one model whose probabilities
#   add up to 1. With two classes it is logistic regression.
# - Cross-entropy is the negative log-likelihood. It starts at $\log K$, and is computed safely by
#   taking out each row's largest score. Its gradient is again the mean of error times feature.
# - Mini-batch SGD takes many cheap, noisy steps. Shuffle the samples, and let the step size fall.
# - A linear classifier, blind to which pixels are neighbours, gets about 41% of CIFAR-10
#   right. Assignment 4 keeps these scores and changes the loss, and assignment 5 goes beyond linear.

# %% [markdown]
# ## Quiz
#
# You add the same vector to every row of $W$. What can change?
#
# - [ ] The probabilities :: All the scores of a sample move by the same amount.
# - [x] The penalty :: It depends on the weights themselves, and softmax only on their differences.
# - [ ] Nothing :: $J$ has two terms. Check both.

# %% [markdown]
# From assignment 1: a logistic model gives a sample the score 0. Its log loss is
#
# - [ ] 0 :: That needs a probability of 1 for the true label.
# - [ ] 1/2 :: That is the probability, not its cost.
# - [x] $\log 2$ :: Both classes get 1/2. It is $\log K$ with $K = 2$.

# %% [markdown]
# From assignment 2: a model gets 95% of its training images right, and 35% in validation. Try
#
# - [x] a larger $\lambda$ :: A wide gap means overfitting.
# - [ ] more features :: It already fits its training set. More freedom tends to widen the gap.
# - [ ] more epochs :: They would fit the same training images still more closely.

# %% [markdown]
# ## Further reading
#
# - Bishop, *Pattern Recognition and Machine Learning* (2006), section 4.3: softmax, with its second derivatives.
# - Goodfellow, Bengio and Courville, *Deep Learning* (2016), chapters 8 and 9: SGD with momentum, and
#   convolutional networks.
# - Guo, Pleiss, Sun and Weinberger, *On Calibration of Modern Neural Networks* (2017): how a temperature
#   mends a model that is too sure of itself.
#
# *CIFAR-10 was collected by Alex Krizhevsky, Vinod Nair and Geoffrey Hinton. The figures in the text
# were measured on a JPEG copy of it, so yours may differ a little. The wines are from Forina and
# colleagues, and the fallback digits from Alpaydin and Kaynak. The temple was photographed by
# danielbuechele (CC BY 2.0).*
