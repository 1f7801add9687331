# %% [markdown]
# # 0. NumPy for classifiers
#
# To a computer, a handwritten digit is a small grid of numbers.
# **Can a few lines of arithmetic on such grids read handwriting?**
#
# On the way to the answer you will meet the NumPy that this course uses, and the four bugs that cost
# beginners the most time. By the end you will be able to
#
# - say what shape a result will have before you run the code,
# - replace a loop by an axis, a mask, broadcasting or a matrix product,
# - read a traceback, and find the bugs that raise no error at all.
#
# Allow about an hour. You need a little Python. If all this is familiar, go on to assignment 1.
#
# <!-- points -->
#
# **How it works.** Run the cells from the top with Shift+Enter.
#
# - **Exercises.** Replace `# YOUR CODE HERE` and the `raise` line below it with your code. Run that
#   cell, and then the `check` cell under it, as often as you like. If you are stuck, run
#   `hint(as_rows)` (or another exercise's name) in a new cell. Hints cost nothing.
# - **Mending.** Four functions come already written, and wrong. Change them until the check passes.
# - **Predictions.** Decide, and click your answer before you run the next cell.
# - **Written questions.** Double-click "YOUR ANSWER HERE", type over it, and press Shift+Enter.

# %%
import traceback

import numpy as np

from lecture_lib import check, hint, plots, ready, review, slider
from lecture_lib.lessons import arrays as lesson

# %% [markdown]
# ## 1. Shapes
#
# An **array** is a block of numbers of one type. Its **shape** gives its size along each **axis**, and
# axes and positions are both counted from 0. Here are $m = 1797$ images, each 8 pixels high and 8
# wide, with 0 for paper and 1 for ink. The **labels** `y` say which digit each one shows.
#
# An index picks one position, and that axis disappears. A **slice** such as `2:5` picks positions 2, 3
# and 4, and the axis stays. A bare `:` picks them all.

# %% tags=["demo"]
images, y = lesson.digits()
print("images           ", images.shape)
print("images[0]        ", images[0].shape)
print("images[:10]      ", images[:10].shape)
print("images[:, 2:5, 0]", images[:, 2:5, 0].shape)
print("y                ", y.shape)
lesson.show(images[:10], y[:10], "The first ten images, and their labels")

# %% [markdown]
# The shape `(1797,)` has one axis. It is neither a row `(1, 1797)` nor a column `(1797, 1)`.
#
# Our classifiers want a table `X` of shape (m, n): **a row for each sample, a column for each
# feature**. Here the features are the pixels. `reshape` pours the same numbers, in reading order, into
# a new shape: `np.arange(6).reshape(2, 3)` has the rows `[0, 1, 2]` and `[3, 4, 5]`.
#
# ### Exercise: `as_rows`
#
# The check tries images of several sizes, so take the sizes from `images.shape`.

# %%
def as_rows(images: np.ndarray) -> np.ndarray:
    """Each image as one row, with its pixels in reading order.

    images: (m, h, w).
    Returns: (m, h * w).
    """
    ### BEGIN SOLUTION
    m, h, w = images.shape
    return images.reshape(m, h * w)
    ### END SOLUTION

# %%
check(as_rows)

# %% tags=["demo"]
if ready(as_rows):
    lesson.show_rows(as_rows(images)[:10], y[:10])

# %% [markdown]
# ## 2. Axes
#
# `A.sum()` adds up every entry of `A`. With `axis=`, it adds along that axis only. `mean`, `max` and
# `argmax` (the position of the largest entry) work in the same way.
#
# **Predict.** `A` has the shape (2, 3). What is the shape of `A.sum(axis=0)`?
#
# - [ ] (2,) :: That would keep axis 0, which is the one that is added up.
# - [x] (3,) :: The two rows are added together, which leaves a total for each column.
# - [ ] (1, 3) :: NumPy drops the axis altogether, unless you ask it not to.

# %% tags=["demo"]
A = np.array([[1, 2, 3], [10, 20, 30]])
print("axis=0:", A.sum(axis=0), "  axis=1:", A.sum(axis=1))
print("axis=0, keepdims=True:", A.sum(axis=0, keepdims=True))

# %% [markdown] tags=["reveal"]
# **The axis that you name is the one that disappears.** With `keepdims=True` it stays, with size 1.

# %% [markdown]
# ### Exercise: `ink_per_image`
#
# Perhaps the amount of ink is enough to tell the digits apart.

# %%
def ink_per_image(X: np.ndarray) -> np.ndarray:
    """The total of each image's pixels.

    X: (m, n), an image in each row.
    Returns: (m,).
    """
    ### BEGIN SOLUTION
    totals = X.sum(axis=1)
    return totals
    ### END SOLUTION

# %%
check(ink_per_image)

# %% tags=["demo"]
if ready(as_rows, ink_per_image):
    lesson.show_ink(ink_per_image(as_rows(images)), y)

# %% [markdown]
# It is not: all ten overlap. We must look at *where* the ink is.
#
# ## 3. Masks
#
# A comparison acts on every entry, and gives an array of `True` and `False` called a **mask**. As an
# index, a mask keeps the rows where it is `True`. In arithmetic, `True` is 1 and `False` is 0. Combine
# masks with `&` and `|`, not `and` and `or`, and put each comparison in brackets.

# %% tags=["demo"]
print("y[:5] == 3       ", y[:5] == 3)
print("images[y == 3]   ", images[y == 3].shape)
print("threes and eights", np.sum((y == 3) | (y == 8)))

# %% [markdown]
# ### Exercise: `class_mean`
#
# The average of all the threes is a picture of a typical three. We call it a **template**.

# %%
def class_mean(X: np.ndarray, y: np.ndarray, label: int) -> np.ndarray:
    """The mean of the rows that have this label. There is at least one.

    X: (m, n).  y: (m,).
    Returns: (n,).
    """
    ### BEGIN SOLUTION
    return X[y == label].mean(axis=0)
    ### END SOLUTION

# %%
check(class_mean)

# %% [markdown]
# We make the templates from the first 1000 images, and keep the other 797 to test them on.

# %% tags=["demo"]
def templates() -> np.ndarray:
    """(10, 64): row k is the template of digit k."""
    return np.array([class_mean(as_rows(images[:1000]), y[:1000], k) for k in range(10)])


test_images, y_test = images[1000:], y[1000:]
if ready(as_rows, class_mean):
    lesson.show(templates(), range(10), "Your ten templates")

# %% [markdown]
# ## 4. Broadcasting, and a traceback
#
# `+`, `-`, `*`, `/` and `==` work entry by entry. If the two shapes differ, NumPy **broadcasts**. It
# lines the shapes up **from the right**, and repeats any axis that is missing or has size 1. All other
# sizes must match.
#
# | Shapes | Result | What happens |
# |:--|:--|:--|
# | (5, 3) and (3,) | (5, 3) | each column meets its own number |
# | (5, 3) and (5, 1) | (5, 3) | each row meets its own number |
# | (5, 3) and (5,) | an error | 3 is lined up with 5 |
#
# `v[:, None]` turns the shape (5,) into (5, 1), and `ravel()` turns it back.
#
# ### Mend: `unit_rows`
#
# So that no template wins just by having more ink, we scale each to **length** 1. The length of a row
# is the square root of the sum of its squares. Run the next two cells as they are.

# %%
def unit_rows(X: np.ndarray) -> np.ndarray:
    """Each row divided by its own length.

    X: (m, n), floats, with no row of zeros.
    Returns: (m, n).
    """
    ### BEGIN STARTER
    # lengths = np.sqrt(np.sum(X**2, axis=1))
    # return X / lengths
    ### END STARTER
    ### BEGIN SOLUTION
    lengths = np.sqrt(np.sum(X**2, axis=1))
    return X / lengths[:, None]
    ### END SOLUTION

# %% tags=["demo"]
try:
    print(unit_rows(np.array([[3.0, 4.0], [0.0, 2.0], [1.0, 1.0]])))
except Exception:  # show the error, but let Run All go on
    print(traceback.format_exc())

# %% [markdown]
# Until the function is mended, that prints a **traceback**. Read it from the bottom.
#
# 1. The last line says *what* went wrong. Here it gives two shapes.
# 2. The code just above it says *where*. If that is inside a library, go up to the last line of your own.
# 3. Ask which variable has which shape, and which you meant it to have. If in doubt, print its `.shape`.
#
# Now mend the function, and run its cell again.

# %%
check(unit_rows)

# %% tags=["demo"]
if ready(as_rows, class_mean, unit_rows):
    lesson.show_lengths(templates(), unit_rows(templates()))

# %% [markdown]
# ### Question 1
#
# A friend tests the *broken* `unit_rows` on a 3 × 3 array, gets no error, and decides that it works.
# Why is there no error, and what is entry `X[i, j]` divided by? Suggest a better test.

# %% [markdown] question="square_test" points=2
# The shapes (3, 3) and (3,) line up from the right, and the sizes happen to match. So the lengths run
# along the columns: `X[i, j]` is divided by the length of row `j`, and not by that of row `i`. A
# better test has different numbers of rows and columns, or checks that each row of the result has
# length 1.
#
# Marking:
# - 1 point: says that the sizes match, so `X[i, j]` is divided by the length of row `j`.
# - 1 point: proposes an array that is not square, or checking the values of the result.

# %% tags=["demo"]
review("square_test")

# %% [markdown]
# ## 5. From a sum to a matrix product
#
# `*` multiplies entry by entry. `@` multiplies *and adds up*. For two vectors, `a @ b` is the single
# number $\sum_j a_j b_j$. For two matrices,
#
# $$(AB)_{ik} = \sum_j A_{ij} B_{jk}, \qquad (m, n) \text{ @ } (n, K) \to (m, K).$$
#
# So any sum of products over one index can be written with `@`:
#
# 1. Find the index that is summed over.
# 2. Make it the *last* axis on the left and the *first* on the right. The **transpose** `A.T` swaps
#    the two axes of `A`.
#
# For example, in $g_j = \sum_i X_{ij} e_i$ the sum is over $i$. That is the first axis of `X`, and it
# must be the last, so `g = X.T @ e`. Most gradients in this course have that form.
#
# ### Exercise: `match_scores`
#
# Let row $k$ of $T$ be template $k$. Image $i$ matches it well if they have ink in the same places,
# which makes this **score** large:
#
# $$S_{ik} = \sum_j X_{ij} T_{kj}.$$
#
# Loops will pass, but look for the one product that gives every score.

# %%
def match_scores(X: np.ndarray, T: np.ndarray) -> np.ndarray:
    """The score of every image against every template.

    X: (m, n).  T: (K, n).
    Returns: (m, K).
    """
    ### BEGIN SOLUTION
    S = X @ T.T
    return S
    ### END SOLUTION

# %%
check(match_scores)

# %% [markdown]
# To read a digit, choose the template with the highest score. That is a whole classifier.

# %% tags=["demo"]
def read(pictures: np.ndarray) -> np.ndarray:
    return np.argmax(match_scores(as_rows(pictures), unit_rows(templates())), axis=1)


if ready(as_rows, class_mean, unit_rows, match_scores):
    first = [np.argmax(y_test == k) for k in range(10)]  # the first test image of each digit
    lesson.show_scores(match_scores(as_rows(test_images[first]), unit_rows(templates())), y_test[first])

# %% [markdown]
# A dot on the diagonal is a digit read correctly. How many of all 797 are?
#
# ## 6. A bug with no traceback
#
# Some libraries return their predictions as a column.
#
# **Predict.** What is the shape of `column == flat`, if they have the shapes (3, 1) and (3,)?
#
# - [ ] (3,) :: The column has two axes, so the result has two as well.
# - [ ] There is an error :: From the right, 1 is lined up with 3, and a size of 1 always fits.
# - [x] (3, 3) :: The column is repeated across, and the flat array is repeated down.

# %% tags=["demo"]
flat = np.array([7, 8, 9])
column = flat[:, None]
print(column == flat)

# %% [markdown] tags=["reveal"]
# Every entry is compared with every other. Take the mean, and the wrong shape vanishes into one
# harmless-looking number.

# %% [markdown]
# ### Mend: `share_correct`

# %%
def share_correct(predicted: np.ndarray, y: np.ndarray) -> float:
    """The share of the predictions that equal their labels.

    predicted: a column (m, 1), or flat (m,).  y: (m,).
    Returns: one number from 0 to 1.
    """
    ### BEGIN STARTER
    # matches = predicted == y
    # return np.mean(matches)
    ### END STARTER
    ### BEGIN SOLUTION
    matches = predicted.ravel() == y
    return np.mean(matches)
    ### END SOLUTION

# %%
check(share_correct)

# %% tags=["demo"]
if ready(as_rows, class_mean, unit_rows, match_scores, share_correct):
    said = read(test_images)
    library = lesson.nearest_centroid(as_rows(images[:1000]), y[:1000], as_rows(test_images))
    print(f"your classifier:                 {share_correct(said[:, None], y_test):.1%}")
    print(f"the same, scored with the bug:   {np.mean(said[:, None] == y_test):.1%}")
    print(f"scikit-learn's NearestCentroid:  {share_correct(library, y_test):.1%}")
    wrong = np.flatnonzero(said != y_test)[::10][:10]
    lesson.show(test_images[wrong], [f"{y_test[i]} as {said[i]}" for i in wrong], "Some that it misreads")

# %% [markdown]
# So a few lines do read nearly nine digits in ten, much as scikit-learn does when it picks the nearest
# template by distance. With the bug, you would have thrown a good classifier away.
#
# ### Question 2
#
# The ten digits are about equally common. Explain why the broken `share_correct` reports about 10% for
# a column of predictions. What would it report for a perfect classifier?

# %% [markdown] question="always_a_tenth" points=2
# The shapes (m, 1) and (m,) broadcast to (m, m), so each prediction is compared with all m labels, and
# not only with its own. Whichever digit it names, about a tenth of the labels are that digit. So every
# row has a mean near 10%, whether the prediction is right or not, and a perfect classifier gets about
# 10% too.
#
# Marking:
# - 1 point: says that each prediction is compared with every label, in an (m, m) array.
# - 1 point: argues that any digit matches a tenth of them, so a perfect one gets 10% too.

# %% tags=["demo"]
review("always_a_tenth")

# %% [markdown]
# ## 7. Views and copies
#
# **Predict.** After `a = np.array([1, 2, 3])`, `b = a[:2]` and `b[0] = 99`, what is `a[0]`?
#
# - [ ] 1 :: It would be for a Python list, whose slices are copies.
# - [x] 99 :: The slice is another window on the same numbers.

# %% tags=["demo"]
a = np.array([1, 2, 3])
b = a[:2]
b[0] = 99
print(a)

# %% [markdown] tags=["reveal"]
# `b` has no numbers of its own, so writing to it writes to `a`.

# %% [markdown]
# A slice is a **view**: it shares its numbers with the original. So does `a.T`, and usually
# `a.reshape(...)`. Plain `b = a` only gives the array a second name. Arithmetic, reading through a mask
# and `a.copy()` all make new arrays.
#
# This matters once you write *into* an array, with `b[...] = ` or `b += `. A function that does so to
# its argument changes its caller's data.
#
# ### Mend: `top_and_bottom`
#
# Which half of a digit says more? To find out, we rub out one part and read the other. If you try
# the broken function on `images` and spoil them, choose Run > Run All Above Selected Cell.

# %%
def top_and_bottom(images: np.ndarray, row: int) -> tuple[np.ndarray, np.ndarray]:
    """Two versions of the images: blank from `row` downwards, and blank above `row`.

    images: (m, h, w), which must be left unchanged.
    Returns: (top, bottom), each (m, h, w).
    """
    ### BEGIN STARTER
    # top = images[:]
    # bottom = images[:]
    # top[:, row:] = 0
    # bottom[:, :row] = 0
    # return top, bottom
    ### END STARTER
    ### BEGIN SOLUTION
    top = images.copy()
    bottom = images.copy()
    top[:, row:] = 0
    bottom[:, :row] = 0
    return top, bottom
    ### END SOLUTION

# %%
check(top_and_bottom)

# %% [markdown]
# Move the cut. How many rows does each part need before half of the digits are read correctly?

# %% tags=["demo"]
def draw_parts(ax: plots.Axes, row: int = 4) -> None:
    top, bottom = top_and_bottom(test_images, row)
    lesson.show_parts(ax, top, bottom, [share_correct(read(part), y_test) for part in (top, bottom)])


if ready(as_rows, class_mean, unit_rows, match_scores, share_correct, top_and_bottom):
    slider(draw_parts, row=range(1, 8))

# %% [markdown]
# ## 8. Integer arrays
#
# An array's `dtype` is the type of all its entries. Photographs usually come as `uint8`: whole numbers
# from 0 to 255, in one byte each.
#
# **Predict.** Two `uint8` arrays hold 10 and 20. What is the first minus the second?
#
# - [ ] −10 :: The result is a `uint8` too, and that has no negative numbers.
# - [ ] 0 :: NumPy does not stop at the end of the range.
# - [x] 246 :: It wraps round, like a clock: 256 − 10.

# %% tags=["demo"]
ten, twenty = np.array([10], dtype=np.uint8), np.array([20], dtype=np.uint8)
print("as uint8: ", ten - twenty, twenty * twenty)
print("as floats:", ten.astype(float) - twenty, twenty.astype(float) * twenty)

whole = np.array([1, 2, 3])
whole[0] = 0.9
print("0.9 stored among integers:", whole)

# %% [markdown] tags=["reveal"]
# There is no warning. Products wrap round too, and a fraction that is stored in any array of integers
# is cut off. `astype(float)` gives a copy that is safe to calculate with.

# %% [markdown]
# ### Mend: `pixel_distances`
#
# Another way to read a digit is to find the images that are most like it.

# %%
def pixel_distances(X: np.ndarray, x: np.ndarray) -> np.ndarray:
    """For each row of X, the sum of its pixels' absolute differences from x.

    X: (m, n), uint8.  x: (n,), uint8.
    Returns: (m,).
    """
    ### BEGIN STARTER
    # differences = X - x
    # return np.abs(differences).sum(axis=1)
    ### END STARTER
    ### BEGIN SOLUTION
    differences = X.astype(float) - x
    return np.abs(differences).sum(axis=1)
    ### END SOLUTION

# %%
check(pixel_distances)

# %% tags=["demo"]
if ready(as_rows, pixel_distances):
    stored = (255 * as_rows(images)).astype(np.uint8)
    known, query = stored[:1000], stored[1004]
    for title, distances in (
        ("by your distances", pixel_distances(known, query)),
        ("when the differences wrap round", (known - query).sum(axis=1)),
    ):
        nearest = np.argsort(distances)[:9]  # the positions of the nine smallest
        shown = np.vstack([query, known[nearest]])
        lesson.show(shown, [f"a new {y[1004]}", *y[nearest]], f"The nearest images {title}")

# %% [markdown]
# Your distances find only threes. Wrapped differences let in a 2, a 4, a 1 and an 8, and still look
# plausible enough to be missed. Assignment 7 makes a classifier of this idea.
#
# ## Coming from another course
#
# The mathematics is the same everywhere, but the shapes are not. Keep this table for later.
#
# | | This course | Stanford's CS231n | Coursera's Machine Learning (Octave) |
# |:--|:--|:--|:--|
# | Samples, features, classes | m, n, K | N, D, C | m, n, K |
# | `X` | (m, n) | (N, D) | (m, n + 1) |
# | The column of ones | first, and counted in n | last | first, and not counted in n |
# | Labels of K classes | 0 to K − 1, shape (m,) | 0 to C − 1, shape (N,) | 1 to K, shape (m, 1) |
# | Weights of K classes | `W`, (K, n) | `W`, (D, C) | `all_theta`, (K, n + 1) |
# | Scores | `X @ W.T` | `X.dot(W)` | `X * all_theta'` |
# | Product entry by entry | `*` | `*` | `.*` |
# | Step size | `step` | `learning_rate` | `alpha` |
# | Strength of the penalty | `lam` | `reg` | `lambda` |
#
# Coursera's Deep Learning courses put each sample in a *column*, so their `X` is our `X.T`.
#
# ## Recap
#
# - A row is a sample. Know the shape of every variable, and print it when you do not.
# - The axis that you name disappears. A mask picks rows, and its mean is a share.
# - Broadcasting lines shapes up from the right. Test on sizes that all differ.
# - A sum of products over one index is `@`, with that index in the middle.
# - Three bugs raise no error: a column against a flat array, writing to a view, and integers that wrap.
#
# ## Quiz
#
# `X` is (100, 5). Which of these subtracts from each feature its own mean?
#
# - [x] `X - X.mean(axis=0)` :: There are five means, and they line up with the five columns.
# - [ ] `X - X.mean(axis=1)` :: That gives 100 means, and 100 is lined up with 5.
# - [ ] `X - X.mean()` :: That is one mean for the whole table.
#
# `X` is (100, 5) and `w` is (5,). Which gives one score for each sample?
#
# - [ ] `X * w` :: That has all the products, (100, 5), but does not add them up.
# - [x] `X @ w` :: The sum runs over the five features.
# - [ ] `w @ X` :: That would pair the 5 weights with the 100 samples.
#
# Which line, inside a function, changes the array that the caller passed as `w`?
#
# - [ ] `w = w - 1` :: That makes a new array, and moves the function's own name to it.
# - [x] `w -= 1` :: That writes into the array.
#
# ## Further reading
#
# - The NumPy user guide: *NumPy: the absolute basics for beginners*, *Broadcasting*, and *Copies and views*.
# - VanderPlas, *Python Data Science Handbook* (2016), chapter 2.
# - Harris and others, *Array programming with NumPy*, Nature 585 (2020): figure 1 is this hour on one page.
#
# *The digits are from the Optical Recognition of Handwritten Digits set of Alpaydin and Kaynak, as
# scikit-learn ships it.*
