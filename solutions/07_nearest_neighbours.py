# %% [markdown]
# # 7. Nearest neighbours
#
# Every classifier so far had to be fitted before it could be used. Here is a lazier plan: keep
# all the examples, and give a new photograph the label of those that look most like it.
# **Can a classifier that only remembers match the ones you trained? And how much of what it
# remembers does it really need?**
#
# By the end you will be able to
#
# - classify by a vote among the $k$ nearest neighbours, and choose $k$,
# - say what a distance between images does and does not see,
# - clean a training set by *editing* and shrink it by *condensing*,
# - search a k-d tree, and say when such an *index* stops helping,
# - learn a distance from the data, with a loss of your own.
#
# Allow about four hours, in two sittings. We use support vectors from assignment 5 and principal components from
# assignment 6. As always, `hint(name)` helps with any exercise.
#
# <!-- points -->

# %%
import numpy as np

from lecture_lib import check, hint, own_loss, plots, ready, remembered, review, slider
from lecture_lib.data import standardize
from lecture_lib.images import load_images, principal_components
from lecture_lib.lessons import neighbours as lesson

# %% tags=["demo"]
images = load_images()
print(f"{images.name}: {len(images.train_labels):,} training and {len(images.test_labels):,} test images")

# %% [markdown]
# ## 1. How far apart?
#
# We have $m$ training samples, each with $n$ features and a label from $0$ to $K - 1$. A new point
# that we want to classify is called a **query**. The **$k$-nearest-neighbour rule**, or kNN, is:
#
# 1. measure the distance from the query to every training sample,
# 2. find the $k$ nearest,
# 3. predict the label that is commonest among them.
#
# There are no weights, no loss, no training and no column of ones. (Mind the letters: $K$ counts
# classes and $k$ counts neighbours.)
#
# For the distance between two points $x$ and $z$ we take the ordinary, Euclidean one. Squaring it
# does not change which point is nearest, so we spare ourselves the root:
#
# $$\|x - z\|^2 = \sum_{j=1}^{n} (x_j - z_j)^2 = (x - z)^\top (x - z).$$
#
# Put $q$ queries in the rows of $X$ and the training samples in the rows of $Z$. The single matrix
# product $XZ^\top$ holds every dot product $x^\top z$, and is very quick. Multiply out the brackets
# on paper, and see what else you need.
#
# There are two traps. Pixels are stored as `uint8`, whole numbers from 0 to 255, and arithmetic on
# them wraps round without a warning. And terms that should cancel, as when $x = z$, may have been
# rounded in different ways.

# %% tags=["demo"]
dark, light = np.array([10], dtype=np.uint8), np.array([26], dtype=np.uint8)
print("10 - 26 and its square:", dark - light, (dark - light) ** 2)
print("0.3 - (0.1 + 0.2):     ", 0.3 - (0.1 + 0.2))

# %% [markdown]
# Two different pixels appear to be at distance 0, and a difference that should be 0 is negative. A
# negative squared distance, however tiny, turns into NaN as soon as someone takes its root.
#
# ### Exercise: `squared_distances`
#
# Loops pass the check, but **this one needs the matrix product**: later cells ask it for hundreds of
# millions of distances. Broadcasting would take minutes, and with a loop over $Z$ they decline to run.

# %%
def squared_distances(X: np.ndarray, Z: np.ndarray) -> np.ndarray:
    """The squared Euclidean distance from every row of X to every row of Z.

    X: (q, n).  Z: (m, n).  They may hold floats, or uint8 pixels.
    Returns: (q, m), with entry [i, j] for X[i] and Z[j]. No entry is negative.
    """
    ### BEGIN SOLUTION
    X, Z = np.asarray(X, dtype=float), np.asarray(Z, dtype=float)
    D = np.vecdot(X, X)[:, None] - 2 * X @ Z.T + np.vecdot(Z, Z)
    return np.maximum(D, 0)
    ### END SOLUTION

# %%
check(squared_distances)

# %% [markdown]
# ### Exercise: `nearest_indices`
#
# Call that table of distances $D$. Step 2 asks *where* the $k$ smallest entries of each row are.
# `np.argsort` will do. `np.argpartition` is several times faster on long rows, because it moves the
# smallest entries to the front without putting everything in order.

# %%
def nearest_indices(D: np.ndarray, k: int) -> np.ndarray:
    """For each row of D, the positions of its k smallest entries.

    D: (q, m).  k: from 1 to m.
    Returns: (q, k) integers, in any order within a row. Between equal entries, take any.
    """
    ### BEGIN SOLUTION
    return np.argpartition(D, k - 1, axis=1)[:, :k]
    ### END SOLUTION

# %%
check(nearest_indices)

# %% [markdown]
# Flatten each image into one long row of pixels, and let your functions look through up to 5,000
# training images for those most like each of five test images.

# %% tags=["demo"]
if ready(squared_distances, nearest_indices):
    pixels = images.train_images[:5000].reshape(-1, images.train_images[0].size)
    D_five = lesson.in_blocks(squared_distances, images.test_images[:5].reshape(5, -1), pixels)
    lesson.plot_neighbours(images, np.array(nearest_indices(D_five, 7), dtype=int))

# %% [markdown]
# On CIFAR-10, the neighbours share the query's colours and its layout of light and dark, and only
# sometimes its class. A pixel of background counts as much as a pixel of the animal, and dull, greyish
# pictures turn up often, because they are not very far from anything. Still, over many queries the right
# class comes up well above one time in ten, so a vote may get somewhere.
#
# ### Question 1
#
# Which of these changes can alter the neighbours that a test image gets? Give a reason for each, from
# the formula for the distance. (Treat the pixels as floats, so that nothing wraps round.)
#
# 1. The pixels of all images, training and test, are shuffled by the same permutation.
# 2. Every pixel of all images is doubled.
# 3. The red band of all images is doubled.
# 4. The test image alone is moved two pixels to the right.

# %% [markdown] question="what_distance_sees" points=2
# Changes 3 and 4 can. Change 1 only reorders the terms of the sum. Change 2 multiplies every squared
# distance by 4, which keeps their order. Change 3 multiplies only the red terms by 4, so an image that
# matches in red can overtake one that matches in green and blue. After change 4 each pixel is compared
# with a different pixel of the training image, so the terms change, most of all at edges, although we
# would say that the picture is the same.
#
# Marking:
# - 0.5 points: explains that change 1 only reorders the terms, so the neighbours stay.
# - 0.5 points: explains that change 2 scales all distances alike, so the neighbours stay.
# - 0.5 points: explains that change 3 gives red more weight, so the neighbours can change.
# - 0.5 points: explains that change 4 compares other pixels, so the neighbours can change.
#
# A verdict without its reason earns nothing.

# %% tags=["demo"]
review("what_distance_sees")

# %% [markdown]
# ## 2. The vote
#
# Why should a vote work? Assignment 6 showed that the best possible decision at $x$ is the class $c$
# with the largest posterior probability $P(c \mid x)$. Close to $x$ that probability is nearly
# constant, so the neighbours' labels are like $k$ draws from it. If $k_c$ of them belong to class $c$,
#
# $$P(c \mid x) \approx \frac{k_c}{k}.$$
#
# The vote picks the class with the largest estimate. Unlike the Gaussian classifier, it assumes
# nothing about the shape of the classes.
#
# ### Exercise: `majority_vote`
#
# The winner needs more votes than any rival, not more than half. With two classes an odd $k$ rules out
# a tie. With more classes it does not, and you may break ties as you like. A loop over the rows is fine.

# %%
def majority_vote(votes: np.ndarray) -> np.ndarray:
    """The commonest label in each row.

    votes: (q, k), integer labels from 0 upwards.
    Returns: (q,). Where labels tie for first place, any one of them.
    """
    ### BEGIN SOLUTION
    counts = [np.sum(votes == label, axis=1) for label in range(votes.max() + 1)]
    return np.argmax(counts, axis=0)
    ### END SOLUTION

# %%
check(majority_vote)

# %% [markdown]
# ### Exercise: `knn_predict`
#
# Put the three steps together. Take care between the second and the third: one gives positions in the
# training set, and the other wants labels.

# %%
def knn_predict(X_train: np.ndarray, y_train: np.ndarray, X: np.ndarray, k: int) -> np.ndarray:
    """Classify each row of X by an equal vote among its k nearest training samples.

    X_train: (m, n).  y_train: (m,), integer labels from 0 upwards.  X: (q, n).  k: from 1 to m.
    Returns: (q,), the predicted labels. Break ties in any way.
    """
    ### BEGIN SOLUTION
    nearest = nearest_indices(squared_distances(X, X_train), k)
    return majority_vote(y_train[nearest])
    ### END SOLUTION

# %%
check(knn_predict)

# %% [markdown]
# To see what the rule does, we need data whose truth we know. In the made-up *coast* data, class 0
# (blue circles) is the sea below a wavy line, and class 1 (orange triangles) is the land above it. One
# label in ten has been flipped at random, so no classifier can expect more than 90% accuracy.

# %% tags=["demo"]
if ready(squared_distances, nearest_indices, majority_vote, knn_predict):
    X_few, y_few = lesson.coast(30, seed=3)
    left, right = plots.panels(2)
    lesson.plot_coast(left, X_few, y_few, "k = 1: the Voronoi cells", size=28)
    lesson.plot_cells(left, X_few)
    plots.regions(left, lambda P: knn_predict(X_few, y_few, P, 1), classes=2)

    star = np.array([[0.45, 0.5]])
    lesson.plot_coast(right, X_few, y_few, "k = 5: the vote on one query", size=28)
    lesson.plot_vote(right, star[0], X_few[nearest_indices(squared_distances(star, X_few), 5)[0]])
    plots.regions(right, lambda P: knn_predict(X_few, y_few, P, 5), classes=2)

# %% [markdown]
# The borders are straight. A point $x$ is equally far from the samples $a$ and $b$ when
# $\|x - a\|^2 = \|x - b\|^2$. Multiply out, and $\|x\|^2$ cancels:
#
# $$2\,(b - a)^\top x = \|b\|^2 - \|a\|^2.$$
#
# That is a hyperplane, halfway between them. So each sample owns a polygon, its **Voronoi cell**, and
# the decision boundary of 1-NN consists of the walls between cells of different classes. With enough
# straight pieces it can follow any curve. It also follows every wrong label, which gets a cell of its own.
#
# ## 3. Choosing $k$, and the units
#
# A small $k$ makes $k_c / k$ a noisy estimate. A large $k$ reaches out to where $P(c \mid x)$ is no
# longer the same. So $k$ plays the part that $\lambda$ played in assignment 2, and we choose it in
# the same way, on a validation set.

# %% tags=["demo"]
X_coast, y_coast = lesson.coast(300)
X_val, y_val = lesson.coast(3000, seed=1)
ks = [1, 3, 5, 9, 15, 25, 51, 101, 201, 299]


@remembered
def coast_results(k: int) -> tuple:
    """The map of predictions, the training accuracy and the validation accuracy."""
    plane, train, val = (knn_predict(X_coast, y_coast, X, k) for X in (lesson.grid(60), X_coast, X_val))
    return plane, np.mean(train == y_coast), np.mean(val == y_val)


def draw_k(left: plots.Axes, right: plots.Axes, k: int = 1) -> None:
    _, on_training, on_validation = zip(*map(coast_results, ks))
    lesson.plot_coast(left, X_coast, y_coast, f"k = {k}", size=10)
    plots.regions(left, lambda P: coast_results(k)[0], classes=2, steps=60)
    lesson.plot_accuracies(right, ks, training=on_training, validation=on_validation)
    right.axvline(ks.index(k), color=plots.GREY, linewidth=1)
    right.set_title(f"Validation accuracy {on_validation[ks.index(k)]:.1%}")


if ready(squared_distances, nearest_indices, majority_vote, knn_predict) and lesson.quick(squared_distances):
    slider(draw_k, panels=2, k=ks)

# %% [markdown]
# At $k = 1$ the training accuracy is 100%, and means nothing: each point is its own nearest neighbour.
# From about 5 to 25 the wrong labels are outvoted, the islands sink, and validation accuracy comes
# within a few points of the best possible. Beyond that the bays are smoothed away, until at 299 every query gets
# the same answer.
#
# We can even work out what 1-NN should score. Away from the shore it errs when exactly one of two labels
# was flipped, the query's or its neighbour's. If each is flipped with probability $p$, that happens with
# probability $2p(1 - p)$. For $p = 0.1$ this is 18%, and mistakes along the shore add a little. Cover and Hart proved the
# general case: with unlimited data, the error of 1-NN is at most twice the Bayes error.
#
# There is a second choice, which is easier to overlook. The distance adds up all the features, so it
# depends on their units. Here are 13 chemical measurements of wines from three varieties of grape. One, the
# proline content, runs into the thousands, and most of the others stay below 10.
#
# **Predict.** How will kNN on all 13 raw measurements compare with kNN on proline alone?
#
# - [ ] Far better :: Compare the terms of the sum: a difference of 300 in proline, and of 2 elsewhere.
# - [x] About the same :: The other twelve terms hardly change the order of the distances.
# - [ ] Far worse :: To do harm, the other twelve would have to change who the neighbours are.

# %% tags=["demo"]
if ready(squared_distances, nearest_indices, majority_vote, knn_predict):
    wine, grape, new_wine, new_grape = lesson.wines()
    for name, known, new in [
        ("proline alone", wine[:, -1:], new_wine[:, -1:]),
        ("all 13, raw", wine, new_wine),
        ("all 13, standardised", standardize(wine), standardize(new_wine, like=wine)),
    ]:
        print(f"{name:22}{np.mean(knn_predict(known, grape, new, 5) == new_grape):.0%}")

# %% [markdown] tags=["reveal"]
# In raw units, proline drowns the other twelve. A linear model can learn a small weight for a large
# feature, but plain kNN learns nothing. **Choosing the features and their scales is the whole of the model.**

# %% [markdown]
# ## 4. Back to the photographs
#
# So we choose features for the images: their coordinates along the first 30 principal components. These
# keep the broad shapes and colours and drop the fine detail. They also make each distance a hundred times
# cheaper than on CIFAR-10's 3,072 pixels. We do not standardise them. They share one unit already, and
# the early ones deserve their larger say.
#
# The table of distances from 10,000 test images to 50,000 training images would fill 4 GB, so
# `lesson.in_chunks` hands your `knn_predict` a few queries at a time. First we choose $k$, on training
# images that are held out for the purpose.

# %% tags=["demo"]
P_train, P_test = principal_components(images, 30)
c_train, c_test = images.train_labels, images.test_labels
candidates = [1, 4, 16, 64, 256]


@remembered
def held_out_accuracy(k: int) -> float:
    held = min(1500, len(c_train) // 4)
    guesses = lesson.in_chunks(knn_predict, P_train[held:], c_train[held:], P_train[:held], k)
    return np.mean(guesses == c_train[:held])


if ready(squared_distances, nearest_indices, majority_vote, knn_predict) and lesson.quick(squared_distances):
    scores = [held_out_accuracy(k) for k in candidates]
    lesson.plot_accuracies(plots.panels(1, f"{images.name}: choosing k"), candidates, validation=scores)

# %% [markdown]
# Now the test set, once, with the $k$ that won. Beside your code runs scikit-learn's.

# %% tags=["demo"]
if ready(squared_distances, nearest_indices, majority_vote, knn_predict) and lesson.quick(squared_distances):
    from sklearn.neighbors import KNeighborsClassifier

    best_k = max(candidates, key=held_out_accuracy)
    yours, seconds = lesson.timed(lesson.in_chunks, knn_predict, P_train, c_train, P_test, best_k)
    theirs = KNeighborsClassifier(best_k).fit(P_train, c_train).predict(P_test)
    print(f"{images.name}, k = {best_k}, {len(c_test):,} test images")
    print(f"your test accuracy: {np.mean(yours == c_test):.1%}, in {seconds:.1f} s")
    print(f"scikit-learn's:     {np.mean(theirs == c_test):.1%}")
    print(f"same prediction:    {np.mean(yours == theirs):.1%} of the images")
    print(f"numbers stored:     {P_train.size:,}")

# %% [markdown]
# On CIFAR-10 you get about 42%, as good as the linear classifiers of assignments 3 and 4, with no
# training at all. (If you and scikit-learn differ on some images, you break ties differently.)
#
# But the bill has only been put off. Softmax on these features would store 310 numbers. You store one and
# a half million, and read them all for every query. The next three sections each tackle one trouble:
# **editing** a ragged boundary, **condensing** the storage, and **indexing** the slow search.
#
# ## 5. Editing
#
# A sample surrounded by another class is probably noise. Remove it, and its Voronoi cell is shared out
# among its neighbours: the island merges into the region around it. **Wilson's rule** is:
#
# 1. Classify every training sample by a vote among its $k$ nearest *other* samples.
# 2. When all have been judged, drop those whose vote disagrees with their label.
#
# The word *other* matters. Every sample is at distance 0 from itself, and must not vote in its own case.
#
# ### Exercise: `edit`

# %%
def edit(X: np.ndarray, y: np.ndarray, k: int) -> np.ndarray:
    """Wilson's editing: keep the samples whose label wins the vote of their k nearest others.

    X: (m, n), no two rows equal.  y: (m,), integer labels from 0 upwards.  k: from 1 to m - 1.
    Returns: the indices of the rows kept, in any order. Break ties in any way.
    """
    ### BEGIN SOLUTION
    D = np.array(squared_distances(X, X), dtype=float)
    np.fill_diagonal(D, np.inf)
    votes = y[nearest_indices(D, k)]
    return np.flatnonzero(majority_vote(votes) == y)
    ### END SOLUTION

# %%
check(edit)

# %% [markdown]
# **Predict.** Thirty of the 300 labels were flipped. Which points will editing drop?
#
# - [ ] Exactly those thirty :: The rule never sees the truth, only the neighbours' labels.
# - [ ] Mostly honest points far from the shore :: An honest point there wins its vote with ease.
# - [x] Most of the thirty, and some honest ones :: Near the shore, an honest point can lose its vote.

# %% tags=["demo"]
@remembered
def edited_rows() -> np.ndarray:
    return lesson.as_rows(edit(X_coast, y_coast, 5))


def draw_kept(ax: plots.Axes, kept: np.ndarray, name: str) -> None:
    X, y = X_coast[kept], y_coast[kept]
    accuracy = np.mean(knn_predict(X, y, X_val, 1) == y_val)
    lesson.plot_coast(ax, X, y, f"{name}: {len(kept)} points, 1-NN {accuracy:.1%}")
    plots.regions(ax, lambda P: knn_predict(X, y, P, 1), classes=2)


if ready(squared_distances, nearest_indices, majority_vote, knn_predict, edit) and lesson.quick(squared_distances):
    edited = edited_rows()
    left, right = plots.panels(2, "Editing with k = 5 drops the ringed points")
    draw_kept(left, np.arange(300), "All")
    plots.ring(left, np.delete(X_coast, edited, axis=0))
    draw_kept(right, edited, "Edited")

    flipped = y_coast != lesson.coast(300, noise=0)[1]
    print(f"dropped: {np.delete(flipped, edited).sum()} flipped, {np.delete(~flipped, edited).sum()} innocent")

# %% [markdown] tags=["reveal"]
# Nearly all the flipped labels go, and so do some innocent points, mostly near the shore. The islands are
# gone, and 1-NN on the edited set does about as well as a larger $k$ did on the whole.

# %% [markdown]
# **A good place to stop.** When you come back, click the next cell and choose
# Run > Run All Above Selected Cell.

# %% [markdown]
# ## 6. Condensing
#
# Editing saves little storage: the many points far from the shore remain, and they do nothing. If all
# the cells around a sample have its own class, removing it leaves the boundary exactly where it was.
#
# Call a subset of the training set **consistent** if 1-NN, using that subset alone, classifies *every*
# training sample correctly. Finding the smallest one is intractable, but **Hart's rule** finds a small one:
#
# 1. Start a **store** with any one sample.
# 2. Go through the samples. Classify each by 1-NN on the store as it is now. If that is wrong, add the
#    sample to the store at once.
# 3. Repeat step 2 until a whole pass adds nothing.
#
# It must stop, because every pass but the last adds a sample and there are only $m$. And the last pass is
# itself the proof that the store is consistent.
#
# Why is one pass not enough? Try it on a line, with sea at 0, sea at 4 and land at 6, in that order. The
# store starts with 0. That gets 4 right, so 4 is passed over. It gets 6 wrong, so 6 is added. But now 4 is
# nearer to 6 than to 0, and has become wrong.
#
# ### Exercise: `condense`
#
# Start where you like and go in any order. The check asks for a consistent subset that is not much larger
# than Hart's rule could give.

# %%
def condense(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Hart's condensing: a small subset on which 1-NN classifies every row of X correctly.

    X: (m, n), no two rows equal.  y: (m,), integer labels from 0 upwards.
    Returns: the indices of the rows kept, each once, in any order.
    """
    ### BEGIN SOLUTION
    D = np.asarray(squared_distances(X, X))
    store = [0]
    growing = True
    while growing:
        growing = False
        for i in range(len(y)):
            nearest = store[np.argmin(D[i, store])]
            if y[nearest] != y[i]:
                store.append(i)
                growing = True
    return np.array(store)
    ### END SOLUTION

# %%
check(condense)

# %% [markdown]
# **Predict.** We condense the raw coast data, and then the edited data. Which store will be larger?
#
# - [x] The raw one, by far :: Each flipped label must be stored, and then its neighbours need defending.
# - [ ] The raw one, by about thirty points :: A stored wrong label gets a cell. Who else lives in it?
# - [ ] Neither: both keep only the shore :: The store must get every training label right.

# %% tags=["demo"]
def condense_rows(X: np.ndarray, y: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Condense only these rows, and give the survivors' positions in the whole of X."""
    return rows[lesson.as_rows(condense(X[rows], y[rows]))]


if ready(
    squared_distances, nearest_indices, majority_vote, knn_predict, edit, condense
) and lesson.quick(squared_distances):
    left, right = plots.panels(2)
    draw_kept(left, condense_rows(X_coast, y_coast, np.arange(300)), "Condensed")
    draw_kept(right, condense_rows(X_coast, y_coast, edited_rows()), "Edited, condensed")

# %% [markdown] tags=["reveal"]
# On raw data, consistency obliges the store to get every flipped label "right", so it keeps the noise and
# a guard of honest points around it. After editing, only a tenth or so of the points are left, most of them along
# the shore, and they classify better than all 300 did.

# %% [markdown]
# ### Question 2
#
# A colleague runs the two steps the other way round: first `condense` on the raw data, then `edit` on what
# is left. "It is the same two filters, and editing a small set is quicker." Start from the left-hand picture.
# Will your colleague end up with more points than in the other picture, or fewer, and why? What may happen to the
# points along the shore?

# %% [markdown] question="condense_then_edit" points=2
# More: typically about three times as many. Condensing the raw data stores nearly every flipped point, and several
# honest ones around each. Editing then removes the flipped points, but the guards agree with their neighbours, so they
# stay, although they are far from the shore and now guard against nothing. Editing never removes a point for being
# redundant. Along the shore, condensing has left few points, of both classes, so a vote there reaches far and can
# go against a point that holds the boundary. Such points get dropped, and accuracy is usually a little lower.
#
# Marking:
# - 1 point: expects more points, because the guards stay after the noise has gone.
# - 1 point: sees that editing a thinned-out set can drop points that the boundary needs.

# %% tags=["demo"]
review("condense_then_edit")

# %% [markdown]
# ### Condensed points and support vectors (optional)
#
# You have seen a boundary held up by a few samples before. A support vector machine needs only the samples
# with $\alpha_i > 0$, and can forget the rest. Here both methods get the edited data, and the slider shuffles
# its rows. The SVM has the RBF kernel with $\sigma = 0.3$.
#
# **Predict.** Whose choice of points will change with the order of the rows?
#
# - [ ] The SVM's :: Its objective is a sum over the samples, and a sum has no order.
# - [ ] Neither's :: Many subsets are consistent, and nothing here looks for the best of them.
# - [x] Hart's :: A sample is stored or not according to what was stored before it.

# %% tags=["demo"]
def draw_both(left: plots.Axes, right: plots.Axes, shuffle: int = 0) -> None:
    rows = np.random.default_rng(shuffle).permutation(edited_rows())
    X, y = X_coast[rows], y_coast[rows]
    store = lesson.as_rows(condense(X, y))
    svm = SVC(C=100, gamma=1 / 0.3**2, tol=1e-6).fit(X, y)
    shared = np.intersect1d(store, svm.support_)
    lesson.plot_coast(left, X, y, f"{len(store)} condensed points", size=8)
    plots.ring(left, X[store])
    lesson.plot_coast(right, X, y, f"{len(svm.support_)} support vectors, {len(shared)} in both", size=8)
    plots.ring(right, X[svm.support_])


if ready(
    squared_distances, nearest_indices, majority_vote, knn_predict, edit, condense
) and lesson.quick(squared_distances):
    from sklearn.svm import SVC

    slider(draw_both, panels=2, shuffle=range(8))

# %% [markdown] tags=["reveal"]
# Both keep a small set, mostly near the shore, but they agree on only a few points. The support vectors come from
# a convex problem, and stay put whatever the order. Hart's rule is greedy. Its set changes with every shuffle, and often
# includes a few points far from the shore, which got in early while the store still knew nothing.

# %% [markdown]
# ### What did we gain?
#
# Now measure, on three data sets: a larger coast, handwritten digits, and 1,500 of the images with 20 principal
# components. Each line gives the rows kept, their size, the time spent choosing them, and the time and test
# accuracy of 1-NN on them.

# %% tags=["demo"]
methods = {
    "everything": lambda X, y: np.arange(len(y)),
    "edited (k = 5)": lambda X, y: edit(X, y, 5),
    "condensed": lambda X, y: condense(X, y),
    "edited, then condensed": lambda X, y: condense_rows(X, y, lesson.as_rows(edit(X, y, 5))),
}
if ready(
    squared_distances, nearest_indices, majority_vote, knn_predict, edit, condense
) and lesson.quick(squared_distances):
    some_images = P_train[:1500, :20], c_train[:1500], P_test[:3000, :20], c_test[:3000]
    lesson.compare("coast", (*lesson.coast(1500, seed=2), *lesson.coast(3000, seed=4)), knn_predict, methods)
    lesson.compare("handwritten digits", lesson.digits(), knn_predict, methods)
    lesson.compare(images.name, some_images, knn_predict, methods)

# %% [markdown]
# Times vary, but fewer rows make quicker queries, for a price that is paid once.
#
# - On the **coast**, the two steps together give higher accuracy from a few per cent of the rows.
# - On the **digits** there is little noise to edit. Condensing keeps about one row in nine and costs a few points
#   of accuracy: consistency is a promise about the training set, not about new data.
# - On **CIFAR-10** the classes overlap so much that nearly every image is on a boundary. Condensing keeps more
#   than four in five, and editing throws most of them away for a small gain. (Accuracy is low on every line because
#   1,500 images are so few.)
#
# ## 7. Indexing
#
# The third remedy drops nothing, and changes no answer. You do not read a whole dictionary to find one word,
# because its order tells you which pages to skip. A **k-d tree** puts points in such an order. (The name is short
# for "k-dimensional", and its k is not ours.)
#
# To build one, take the column in which the points are most spread out, and cut it at the median. Do the same to
# each half, and so on, until only a few points are left together. `lesson.kd_tree` does this. It returns a **node**,
# which is a dictionary of one of two kinds:
#
# | Kind | Keys | Meaning |
# |:--|:--|:--|
# | a **leaf** | `"rows"` | the indices in `X` of its few points |
# | a **branch** | `"axis"`, `"cut"`, `"left"`, `"right"` | two further nodes. In column `axis`, the points under `left` are at most `cut`, and those under `right` at least `cut` |

# %% tags=["demo"]
four = np.array([[1.0, 1], [2, 4], [6, 2], [9, 3]])
lesson.kd_tree(four, leaf_size=2)

# %% [markdown]
# Take the query $x = (3.8, 2)$. It lies left of the cut at 4, so look in the left leaf first. The nearer of its points
# is $(2, 4)$, at squared distance $1.8^2 + 2^2 = 7.24$. May we stop? No: $(6, 2)$, across the cut, is at 4.84.
#
# So when is it safe to skip the far side? Let the cut be at the value $t$ in column $a$. Any point $z$ on the far side
# differs from $x$ in that column by at least the **gap** $|x_a - t|$, and the other columns can only add to its distance.
#
# Turn that into a test, from the gap and the best squared distance so far, which shows that nothing on the far side
# can win. We then skip that node and everything under it, which is called **pruning**. Try your test on two queries:
# $(3.8, 2)$ must open both leaves, and $(1, 2)$ only one.
#
# A search carries along `best`, the pair (squared distance, row) of the nearest point so far.
#
# - At a leaf, measure each of its points, and update `best` if one is nearer.
# - At a branch, search the side that $x$ is on. Then search the other side, unless the gap rules it out.
#
# Any order gives the right answer, but taking the near side first makes `best` small early, and so prunes the most.
#
# ### Exercise: `kd_search`
#
# To search a side is the same task on a smaller tree, so the function may call itself. `"rows" in node` tells you
# whether a node is a leaf. Measure a leaf's points with one NumPy expression, or section 8 will keep you waiting.
#
# To see that you prune, the check also uses doctored trees, with a very near decoy misfiled
# in a leaf that the gap rules out. A search that prunes never finds it.

# %%
def kd_search(node: dict, X: np.ndarray, x: np.ndarray, best: tuple = (np.inf, -1)) -> tuple:
    """The point under `node` that is nearest to x, without opening nodes that the gap rules out.

    node: a leaf or a branch of a k-d tree.  X: (m, n), the points.  x: (n,), one query.
    best: (squared distance, row) of the nearest point found before this call.
    Returns: (squared distance, row of X). This is `best` if nothing under `node` is nearer.
    """
    ### BEGIN SOLUTION
    if "rows" in node:
        rows = node["rows"]
        distances = np.sum((X[rows] - x) ** 2, axis=1)
        winner = np.argmin(distances)
        return (distances[winner], rows[winner]) if distances[winner] < best[0] else best
    gap = x[node["axis"]] - node["cut"]
    near, far = ("left", "right") if gap < 0 else ("right", "left")
    best = kd_search(node[near], X, x, best)
    if gap**2 < best[0]:
        best = kd_search(node[far], X, x, best)
    return best
    ### END SOLUTION

# %%
check(kd_search)

# %% [markdown]
# Each box below is a leaf, and the shaded ones are those that your search opens. The circle is centred on the query
# and passes through its nearest neighbour.

# %% tags=["demo"]
X_tree = lesson.coast(128, seed=5)[0]
small_tree = lesson.kd_tree(X_tree, leaf_size=4)


def draw_search(ax: plots.Axes, x1: float = 0.5, x2: float = 0.5) -> None:
    x = np.array([x1, x2])
    distance, _ = kd_search(small_tree, X_tree, x, (np.inf, -1))
    (examined,) = lesson.rows_examined(kd_search, small_tree, X_tree, [x])
    lesson.plot_search(ax, small_tree, X_tree, x, distance, examined)


if ready(kd_search):
    slider(draw_search, x1=np.arange(1, 20) / 20, x2=np.arange(1, 20) / 20)

# %% [markdown]
# One leaf is enough when the circle fits inside it. Every box that the circle reaches has to be opened, so a query costs
# most where several boxes meet. Even then it leaves most of the tree unread. In the plane, a typical search takes about
# $\log_2 m$ steps down the tree and opens a few leaves, however large $m$ is.
#
# ## 8. The curse of dimensionality
#
# Now index all the training images, using their first $n$ principal components. For 300 queries, taken one at a time,
# we hold your tree search against a scan of every row by your `knn_predict` with $k = 1$.

# %% tags=["demo"]
if ready(squared_distances, nearest_indices, majority_vote, knn_predict, kd_search) and lesson.quick(squared_distances):
    lesson.compare_searches(images.name, (P_train, c_train, P_test[:300], c_test[:300]), kd_search, knn_predict)

# %% [markdown]
# The two accuracies are equal on every line, because the tree finds the very same neighbours. (From only 300 queries,
# they are rough.) Storage goes *up* a little: an index saves reading, not keeping.
#
# On CIFAR-10 with two components, the search examines a fraction of one per cent of the images, and is many times faster
# than the scan. With 30 it examines over a quarter of them, leaf by leaf, and has lost its lead over one sweep through them
# all. The tree fades just as the features become good enough to use.
#
# To see why, spread $m$ points evenly through a cube of side 1 in $n$ dimensions. A small cube of side $s$ has volume
# $s^n$, so to hold one point on average it needs $m s^n = 1$, or
#
# $$s = m^{-1/n}.$$
#
# For 50,000 points, $s$ is 0.004 in two dimensions and 0.70 in thirty. The "neighbourhood" spans most of every axis.
#
# Pruning needs a gap, along *one* axis, that exceeds the best distance over *all* axes. In a unit cube no
# gap exceeds 1, so watch the nearest distance as $n$ grows.

# %% tags=["demo"]
if ready(squared_distances, kd_search) and lesson.quick(squared_distances):
    rng = np.random.default_rng(0)
    dimensions, nearest, typical, share = [1, 2, 4, 6, 8, 12, 16, 24, 32], [], [], []
    for n in dimensions:
        points, queries = rng.random((4000, n)), rng.random((20, n))
        lengths = np.sqrt(squared_distances(queries, points))
        nearest.append(lengths.min(axis=1).mean())
        typical.append(lengths.mean())
        opened = lesson.rows_examined(kd_search, lesson.kd_tree(points, 16), points, queries)
        share.append(100 * np.mean([len(rows) for rows in opened]) / len(points))
    lesson.plot_curse(dimensions, typical, nearest, share)

# %% [markdown]
# The nearest distance keeps growing. Most gaps are far below 1, so pruning has all but stopped by a dozen dimensions.
#
# Worse, the nearest point is no longer much nearer than an average one. That undermines the vote itself, for we assumed
# that $P(c \mid x)$ hardly changes between a query and its neighbours. This is the **curse of dimensionality**. It is why
# large search systems settle for *approximate* neighbours, and why a few good features are worth more than many poor ones.
#
# ### Question 3
#
# You have the coast data, 1-NN and a k-d tree, and someone adds 18 columns to every sample and query. What happens to the
# accuracy, and to the share of points that the search examines, if the new columns are
#
# 1. all zero?
# 2. random numbers between 0 and 1, unrelated to the class?
#
# Both data sets have $n = 20$. What, then, is the "dimension" that matters?

# %% [markdown] question="which_dimension" points=2
# Columns of zeros add nothing to any distance, and are never the most spread out, so the tree never cuts them. The
# neighbours, the accuracy and the share examined are all unchanged. Random columns supply 18 of the 20 terms of each
# distance. The nearest point is then chosen mostly by noise, so accuracy falls towards chance, and the best distance is
# larger than nearly every gap, so the search examines nearly everything. What matters is the number of directions in which
# the data really vary, not the number of columns.
#
# Marking:
# - 1 point: explains why columns of zeros change nothing.
# - 0.5 points: says that random columns both lower the accuracy and slow the search.
# - 0.5 points: concludes that what counts is the directions in which the data really vary.

# %% tags=["demo"]
review("which_dimension")

# %% [markdown]
# ## 9. A problem of your own
#
# Standardising gives every feature an equal say, even a useless one. Better to *learn* a scale $w_a$ for
# each feature $a$, and multiply its column by that before measuring distances. The accuracy of kNN has no
# slope to follow, so we score pairs of samples instead: those of one class should be near, and the others far.
#
# Type your **key** between quotes, as in assignment 1. It picks your loss, which the check then shows.

# %%
### BEGIN SOLUTION
key_7 = "worked example"
### END SOLUTION

# %%
check("key_7")

# %% [markdown]
# ### Exercise: `my_scales_gradient`
#
# Derive $\partial L / \partial w_a$ on paper, starting with a single pair. An answer that only measures
# the slope earns nothing.

# %%
def my_scales_gradient(w: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The gradient of your own loss with respect to the scales w.

    w: (n,), of either sign.  X: (m, n).  y: (m,), integer labels from 0 upwards.
    Returns: (n,).
    """
    ### BEGIN SOLUTION
    # This key's costs are 3 d / (3 + d) within a class, and 1.75 max(0, 1 - d / 3)^2 between classes.
    squares = (X[:, None] - X) ** 2
    d = squares @ w**2
    slopes = np.where(y[:, None] == y, 9 / (3 + d) ** 2, -1.75 * 2 / 3 * np.maximum(0, 1 - d / 3))
    return 2 * w * np.mean(slopes[:, :, None] * squares, axis=(0, 1))
    ### END SOLUTION

# %%
check(my_scales_gradient)

# %% [markdown]
# Take 60 standardised wines, bury their 13 measurements among 40 columns of noise, and descend from equal scales.
#
# **Predict.** What will become of the scales of the noise?
#
# - [ ] Nearly all grow :: That would part the classes, but it would part the wines of one class just as much.
# - [x] Nearly all shrink :: The real measurements push the classes apart at less cost within a class.
# - [ ] They stay as they are :: Noise adds to every distance, so the loss does depend on them.

# %% tags=["demo"]
if ready(squared_distances, nearest_indices, majority_vote, knn_predict, my_scales_gradient):
    wine, grape, new_wine, new_grape = lesson.noisy_wines()
    start = w = np.full(53, 0.1)
    for _ in range(40):
        w = w - my_scales_gradient(w, wine, grape)  # a step size of 1
    for name, scales in (("equal scales", start), ("your scales", w)):
        accuracy = np.mean(knn_predict(wine * scales, grape, new_wine * scales, 1) == new_grape)
        print(f"{name:14}your loss {own_loss('key_7')(scales, wine, grape):.3f}, 1-NN on new wines {accuracy:.0%}")
    lesson.plot_scales(start, w)

# %% [markdown] tags=["reveal"]
# The noise fades, though nobody said which columns it was in, and accuracy rises from 75% to over 90%.
# This is **metric learning**. Face recognition uses the same idea, with a network in place of the scales.

# %% [markdown]
# ## Recap
#
# - kNN predicts the commonest label among the $k$ nearest training samples, which estimates the most probable class. The
#   boundary of 1-NN is made of walls of Voronoi cells.
# - Choose $k$ by validation, and choose the features and their units with as much care, or learn them.
# - It costs nothing to train and a great deal to use. There are three remedies:
#
# | | Accuracy | Storage | Time for a query | Fails when |
# |:--|:--|:--|:--|:--|
# | Editing | higher, if labels are noisy | a little less | a little less | classes overlap everywhere |
# | Condensing | a little lower | far less | far less | labels are noisy or classes overlap |
# | Indexing | the same | a little more | far less | there are many dimensions |
#
# - Condensed points, like support vectors, show that a boundary rests on the few samples near it.
# - 1-NN is perfect on any training set, so that feat says nothing about new data. Assignment 8 asks when training error
#   *can* be trusted.

# %% [markdown]
# ## Quiz
#
# **1.** Which remedy never changes how far away a query's nearest neighbour is?
#
# - [ ] Condensing :: It promises only the right labels, and only on the training set.
# - [x] Indexing :: It skips only points that cannot win.
# - [ ] Editing :: The neighbour may be one of those that it drops.

# %% [markdown]
# **2.** Raising $k$ is most like which change in assignment 2?
#
# - [x] Raising $\lambda$ :: Both smooth the boundary, and too much of either underfits.
# - [ ] Raising the degree :: That lets the boundary follow single samples.
# - [ ] Adding samples :: More data never blurs a true bend in the boundary.

# %% [markdown]
# **3.** When does the RBF machine of assignment 5 behave most like 1-NN?
#
# - [ ] When $\sigma$ is huge :: Then near and far samples get almost the same kernel value.
# - [ ] When $C$ is tiny :: That caps each sample's weight, whatever its distance.
# - [x] When $\sigma$ is small :: The nearest support vector's term then dwarfs those of the others.

# %% [markdown]
# ## Further reading
#
# - Cover and Hart, "Nearest Neighbor Pattern Classification" (1967), proves the factor of two.
# - Hastie, Tibshirani and Friedman, *The Elements of Statistical Learning* (2009), has more on the curse in
#   chapter 2, and on distances that ignore small shifts in chapter 13.
# - Goldberger, Roweis, Hinton and Salakhutdinov, "Neighbourhood Components Analysis" (2004), learns a whole
#   matrix in place of your scales.
#
# *CIFAR-10 is by Krizhevsky, Nair and Hinton, the digits by Alpaydin and Kaynak, and the wines by Forina and colleagues. The
# coast is made up. The methods are due to Fix and Hodges (1951), Hart (1968), Wilson (1972) and Bentley (1975).*
