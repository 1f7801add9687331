# %% [markdown]
# # 8. Risk and capacity
#
# You have trained a classifier to tell photographs of vehicles from photographs of animals, and it
# gets most of its training images right. **Before you show it a single new image, what can you
# promise about how often it will be wrong?**
#
# This last assignment asks why learning from a sample works at all. By the end you will be able to
#
# - tell the risk that you can measure from the risk that you care about,
# - put a price on trying many classifiers and keeping the best,
# - decide by a linear program whether data are separable, and count what hyperplanes can fit,
# - compute a guarantee from the VC dimension, and recognise when it says nothing,
# - choose a model by that guarantee, and judge the choice against validation,
# - explain why a wide margin protects a classifier in any number of dimensions.
#
# Allow about four hours, in two sittings. The functions are short, and the time goes into the ideas.
#
# <!-- points -->

# %%
import itertools
import math

import numpy as np
from scipy.optimize import linprog

from lecture_lib import check, hint, own_loss, plots, ready, remembered, review, slider
from lecture_lib.data import add_ones, split
from lecture_lib.images import load_images
from lecture_lib.lessons import risk as lesson

# %% [markdown]
# ## 1. The risk we want and the risk we see
#
# The label $y$ is $+1$ for a vehicle and $-1$ for an animal. (If the digits
# stand in for CIFAR-10, $+1$ is for 0, 1, 8 and 9.) The features are principal components, as in
# assignment 6: an image's coordinates along the directions in which images vary most, the most important first.
#
# We shall fit hundreds of hyperplanes, so `lesson.fit_hyperplane` uses the quickest method there is,
# least squares, and classifies by the sign of the score. The theory holds however a hyperplane is found.
#
# We fit 40 images with 40 features, first with their true labels and then with labels made by
# tossing a coin.

# %% tags=["demo"]
images = load_images()
X_train, y_train, X_test, y_test = lesson.vehicles(images)
print(f"{images.name}: {len(y_train)} images to train on and {len(y_test)} to test on")

tosses = np.random.default_rng(0).choice([-1, 1], 40)
for kind, targets in (("true labels", y_train[:40]), ("coin tosses", tosses)):
    classify = lesson.fit_hyperplane(X_train[:40, :40], targets)
    print(f"{kind}: {np.count_nonzero(classify(X_train[:40, :40]) == targets)} of 40 right")

# %% [markdown]
# Every one is right, both times. There was nothing to learn from the coin, so here a perfect training score is no
# evidence of anything. To say when it *is* evidence, we need to be exact about what we want.
#
# Assume that every sample $(x, y)$, in training and in use, is drawn independently from one fixed
# distribution $P$, which we do not know. Such samples are called **i.i.d.**: independent and
# identically distributed. Everything below rests on this, and none of it covers a change of camera.
#
# A **decision function** $f$ turns features $x$ into a prediction $f(x)$: a label in classification,
# a real number in regression. (In assignment 5, $f$ was the score, and the label was its sign.) A **loss** $\ell$
# says what one prediction costs:
#
# $$\text{0/1 loss:}\quad \ell = \begin{cases} 0 & f(x) = y \\ 1 & f(x) \ne y \end{cases}
# \qquad\qquad \text{squared loss:}\quad \ell = (f(x) - y)^2.$$
#
# The **expected risk** is the mean loss over everything that $P$ might ever produce, each pair
# weighted by its probability. The **empirical risk** is the mean loss over our $m$ samples:
#
# $$R(f) = \int \ell\big(f(x), y\big)\,dP(x, y), \qquad\qquad
# \hat R(f) = \frac{1}{m}\sum_{i=1}^{m} \ell\big(f(x_i), y_i\big).$$
#
# Under 0/1 loss, $R$ is the probability of a mistake and $\hat R$ is the training error. We want the
# $f$ with the least $R$, but without $P$ we cannot compute it. So we take the $f$ with the least
# $\hat R$, and hope. That is **empirical risk minimisation**, and this assignment is about the
# **gap** $R - \hat R$.
#
# ### Exercise: `empirical_risk`

# %%
def empirical_risk(predictions: np.ndarray, y: np.ndarray, loss: str) -> float:
    """The mean loss of the predictions.

    predictions, y: (m,).
    loss: "zero_one" (both hold labels, of any number of classes) or "squared" (any real numbers).
    Returns: one number.
    """
    ### BEGIN SOLUTION
    if loss == "zero_one":
        return np.mean(predictions != y)
    return np.mean((predictions - y) ** 2)
    ### END SOLUTION

# %%
check(empirical_risk)

# %% [markdown]
# To see both risks at once we need a world where $P$ is known. Toss a coin for $y$, and let $x$ be
# $y$ plus Gaussian noise of variance 1. On the left, the decision function is the sign of $x - c$,
# for a cut $c$. On the right it is $\tanh(x - c)$, a smooth step from $-1$ to $+1$, under squared loss.
#
# **Predict.** At the cut where the empirical risk is lowest, how will it compare with the expected risk?
# Then try several samples, and raise $m$.
#
# - [ ] Too high as often as too low :: That holds for a cut fixed beforehand. The sample chose this one.
# - [x] Usually too low :: A cut wins partly by being good and partly by being lucky.
# - [ ] Usually too high :: Would a cut that had bad luck on the sample be likely to win?

# %% tags=["demo"]
def draw_risks(left: plots.Axes, right: plots.Axes, m: int = 20, sample: int = 1) -> None:
    x, y = lesson.two_bells(m, seed=sample)
    for ax, f, loss in ((left, np.sign, "zero_one"), (right, np.tanh, "squared")):
        lesson.plot_risks(ax, [empirical_risk(f(x - c), y, loss) for c in lesson.CUTS], loss)


if ready(empirical_risk):
    from sklearn.metrics import mean_squared_error, zero_one_loss

    slider(draw_risks, panels=2, m=[10, 20, 50, 100, 300, 1000], sample=range(1, 11))
    x, y = lesson.two_bells(1000, seed=1)
    for f, loss, metric in ((np.sign, "zero_one", zero_one_loss), (np.tanh, "squared", mean_squared_error)):
        print(f"{loss:9} yours: {empirical_risk(f(x), y, loss):.4f}   scikit-learn: {metric(y, f(x)):.4f}")

# %% [markdown] tags=["reveal"]
# Even the best cut, $c = 0$, is wrong 16% of the time, because the classes overlap. That is the Bayes
# error of assignment 6. The blue curve wobbles around the black one, and minimising it seeks out the
# places where it has wobbled *down*. So the winner usually seems better than it is. This is
# overfitting in its simplest form, with one parameter.

# %% [markdown]
# As $m$ grows, the *whole* blue curve closes in on the black one, and then its lowest point cannot
# mislead us by much. That is the kind of statement we need: one about all the candidates at once.
#
# From here on the loss is 0/1.
#
# ## 2. The price of choosing
#
# **One classifier.** Fix $f$ *before* drawing the samples. Each sample is then a toss of a bent coin
# that comes up "wrong" with probability $R(f)$, and $\hat R(f)$ is the share of such tosses in $m$.
# An average of many independent tosses rarely strays far. **Hoeffding's inequality**, which we take
# on trust, says how rarely. For any $t > 0$,
#
# $$\Pr\big[R(f) - \hat R(f) > t\big] \le e^{-2mt^2}.$$
#
# **Many classifiers.** Now list $N$ classifiers beforehand, and pick one after seeing the samples. We
# can be misled by more than $t$ only if at least one of the $N$ is that lucky. The probability that
# at least one of several things happens is at most the sum of their probabilities (the **union
# bound**), so
#
# $$\Pr\big[\text{some } f \text{ on the list has } R(f) - \hat R(f) > t\big] \le N e^{-2mt^2}.$$
#
# Call that upper limit $\eta$ (eta): the probability that our promise fails. We choose it, say 0.05,
# and solve for $t$. Then with probability at least $1 - \eta$, *every* $f$ on the list has
# $R(f) \le \hat R(f) + t$. This $t$ is called a **confidence term**. It is the allowance that we must
# make for luck.
#
# ### Exercise: `hoeffding_confidence`
#
# Solve for $t$ on paper. For $N = 10$, $m = 100$ and $\eta = 0.05$, you should get 0.163.

# %%
def hoeffding_confidence(count: int, m: int, eta: float) -> float:
    """The confidence term for a list of `count` classifiers (N in the text) and m samples.

    count, m: at least 1.  eta: the probability of failure, between 0 and 1.
    Returns: one number.
    """
    ### BEGIN SOLUTION
    return np.sqrt((np.log(count) - np.log(eta)) / (2 * m))
    ### END SOLUTION

# %%
check(hoeffding_confidence)

# %% [markdown]
# Hold a contest among classifiers that only guess, so that each has $R = 0.5$ exactly. They label 200
# samples, and the one with the fewest mistakes wins. We repeat the contest 400 times.
#
# **Predict.** The best of 100 guessers has a gap of about 0.09. What about the best of 10,000?
#
# - [x] About 0.14 :: The gap grows like the root of the logarithm of $N$.
# - [ ] Still 0.09 :: Every new guesser is one more chance of a lucky run.
# - [ ] Nearly 0.5 :: To get all 200 right by luck takes about $2^{200}$ guessers.

# %% tags=["demo"]
if ready(hoeffding_confidence):
    errors = np.random.default_rng(0).binomial(200, 0.5, size=(400, 10_000)) / 200
    counts = [1, 3, 10, 30, 100, 300, 1000, 3000, 10_000]
    gaps = np.array([0.5 - errors[:, :count].min(axis=1) for count in counts])
    lesson.plot_luck(counts, [hoeffding_confidence(N, 200, 0.05) for N in counts], gaps)

# %% [markdown] tags=["reveal"]
# The best of 10,000 has a gap of about 0.135, so it shows an error of 36 or 37% while knowing
# nothing. Your term lies a little above the gap that one contest in twenty exceeds, as it should.
# Notice how slowly both rise. The price of choice is $\log N$, and the cure is data:
# four times the samples halve the term.

# %% [markdown]
# ### Question 1
#
# Ada trains one classifier and measures 20% error on 1,000 test images. Ben tries 5,000 settings,
# measures each on the same 1,000 images, and reports his best: 17%. What can each of them promise
# about the expected risk, with $\eta = 0.05$? Why does the size of Ada's *model* not enter her promise,
# and what should Ben do to earn a promise of her kind?

# %% [markdown] question="best_of_many" points=2
# Ada has $N = 1$ and a term of 0.039, so she can promise about 23.9%. Ben has $N = 5000$ and a term of
# 0.076, so he can promise only about 24.6%, in spite of his better score. Ada's classifier was fixed
# before it met the test images, so for those images it is a list of one, however many weights it has.
# Ben used the images to choose, which made them a validation set. He should fix his winner and
# measure it once on fresh images.
#
# Marking:
# - 1 point: finds promises near 23.9% for Ada and 24.6% for Ben.
# - 0.5 points: explains that a classifier chosen without the test images counts as $N = 1$.
# - 0.5 points: says that Ben needs fresh images to measure his winner.
#
# Accept 24% for Ada.

# %% tags=["demo"]
review("best_of_many")

# %% [markdown]
# ## 3. Can a hyperplane do it?
#
# Training a linear classifier is a choice among infinitely many hyperplanes, and $\log\infty$ is no
# use. But turn a hyperplane very slightly, and it labels the $m$ samples exactly as before. What
# should count is the number of *different labellings* that hyperplanes can produce, and that is at
# most $2^m$.
#
# To count them we need a test. Labelled points are **linearly separable** if some $w$ and $b$ give
# $y_i(w^\top x_i + b) > 0$ for every $i$. As in assignment 4, we can then scale $w$ and $b$ up until
#
# $$y_i\,(w^\top x_i + b) \ge 1 \quad\text{for every } i.$$
#
# If gradient descent has found no such hyperplane yet, it may only need longer.
# But these are *linear inequalities* in the unknowns $b$ and $w$, and for those there is a tool that
# gives a definite answer.
#
# A **linear program** minimises a linear cost $c^\top v$ over the vectors $v$ that satisfy
# $Av \le u$. Each row of the matrix $A$, with its entry of $u$, is one inequality. SciPy solves it with
# `linprog(c, A_ub=A, b_ub=u, bounds=...)`, where "ub" stands for upper bound. Three things to know:
#
# - It takes only $\le$. Multiply a $\ge$ by $-1$ on both sides.
# - It assumes that every unknown is at least 0, unless you pass `bounds=(None, None)`.
# - The result's `status` is 0 if it found a best $v$, which is then in `x`. It is 2 if the program is
#   **infeasible**: no $v$ satisfies all the inequalities.
#
# For example, minimise $v_0 + v_1$ subject to $v_0 \ge -1$, $\;v_1 - v_0 \ge 3$ and $v_1 \le 5$.
#
# We solve it, and then again with $v_1 \le 1$ as the last inequality.

# %% tags=["demo"]
inequalities = [
    [-1, 0],  # -v0      <=  1
    [1, -1],  #  v0 - v1 <= -3
    [0, 1],   #       v1 <= top
]
for top in (5, 1):
    solved = linprog([1, 1], A_ub=inequalities, b_ub=[1, -3, top], bounds=(None, None))
    print(f"v1 <= {top}:  status {solved.status},  v = {solved.x}")

# %% [markdown]
# The first two inequalities force $v_1 \ge 2$, so the second program is infeasible, and `linprog`
# says so. That verdict is all we need. With a cost of $c = 0$, every $v$ that satisfies the
# inequalities is as good as any other, and the solver just reports whether there is one.
#
# ### Exercise: `is_separable`
#
# The unknowns are $v = (b, w_1, \dots, w_n)$, and each sample gives one inequality. Write one of them
# out on paper in the form $(\dots)^\top v \le \dots$ before you write any code.

# %%
def is_separable(X: np.ndarray, y: np.ndarray) -> bool:
    """Whether some hyperplane has every sample strictly on its correct side.

    X: (m, n), with no column of ones.  y: (m,), each -1 or +1. There may be only one class.
    Returns: True or False.
    """
    ### BEGIN SOLUTION
    A = -y[:, None] * add_ones(X)
    result = linprog(np.zeros(A.shape[1]), A_ub=A, b_ub=-np.ones(len(y)), bounds=(None, None))
    return result.status == 0
    ### END SOLUTION

# %%
check(is_separable)

# %% [markdown]
# Three points have $2^3 = 8$ labellings, and four have 16. Your function now tries them all.

# %% tags=["demo"]
if ready(is_separable):
    for shape in lesson.SHAPES:
        lesson.plot_labellings(shape, is_separable)

# %% [markdown]
# The triangle allows 8 of 8. The row allows 6, since no line cuts the middle point off from both its
# neighbours. The square allows 14 of 16: the two that fail pair each corner with the opposite one, a
# pattern known as *exclusive or*.
#
# ## 4. Shattering and the VC dimension
#
# A **family** is the set of classifiers that training may choose from, such as all lines in the plane.
# A family **shatters** a set of points if it can produce every one of their $2^m$ labellings. Lines
# shatter the triangle, but not the row or the square.
#
# On a shattered set, zero training error was certain before we saw the labels. That is just what
# happened to our 40 images.
#
# ### Exercise: `shatters`
#
# `itertools.product([-1, 1], repeat=m)` runs through all the labellings, each as a tuple. Stop at the
# first that fails. You can also skip half of them: what does changing the signs of $w$ and $b$ do?

# %%
def shatters(X: np.ndarray) -> bool:
    """Whether hyperplanes can separate every labelling of these points.

    X: (m, n), with no column of ones. m is small, and at least 1.
    Returns: True or False.
    """
    ### BEGIN SOLUTION
    for rest in itertools.product([-1, 1], repeat=len(X) - 1):
        y = np.array([1, *rest])  # -y is separable exactly when y is
        if not is_separable(X, y):
            return False
    return True
    ### END SOLUTION

# %%
check(shatters)

# %% [markdown]
# Take the first $m$ images, described by $n$ features, and see where shattering stops.

# %% tags=["demo"]
if ready(is_separable, shatters):
    print("shattered?" + "".join(f"{f'm = {m}':>8}" for m in range(1, 8)))
    for n in range(1, 6):
        verdicts = ["yes" if shatters(X_train[:m, :n]) else "." for m in range(1, 8)]
        print(f"{f'n = {n}':>10}" + "".join(f"{verdict:>8}" for verdict in verdicts))

# %% [markdown]
# It stops after $n + 1$ points, every time. The **VC dimension** $h$ of a family, named after Vapnik
# and Chervonenkis, is the size of the largest set that it can shatter. It measures the family's
# **capacity**: how much it can fit, sense or nonsense. The table suggests that for hyperplanes
#
# $$h = n + 1.$$
#
# A table is not a proof, but the proof is short. It has two halves.
#
# **Some $n + 1$ points are shattered.** Take the origin, with label $y_0$, and the point at 1 on each
# axis $j$, with label $y_j$. Put $b = y_0$ and $w_j = y_j - y_0$. Every point's score is then its label.
#
# **No $n + 2$ points are.** With a leading 1 attached, they are $n + 2$ vectors with only $n + 1$
# entries each, so one of them is a weighted sum of the others: $(1, x_k) = \sum_{i \ne k} a_i\,(1, x_i)$.
# Scores are linear, so they obey the same sum, $z_k = \sum_{i \ne k} a_i z_i$. Now label each other
# point $+1$ if its $a_i$ is positive, and $-1$ if not. A hyperplane that gets these right makes no
# term $a_i z_i$ negative. So $z_k \ge 0$, and point $k$ cannot have the label $-1$.
#
# That $h$ is the number of parameters is no general law. The sign of $\sin(ax)$ has only one, $a$, yet it
# can wiggle fast enough to shatter any number of well-placed points on a line.
#
# ### Question 2
#
# Find the error in each of these claims.
#
# 1. "Lines cannot shatter three points in a row, so their VC dimension is less than 3."
# 2. "The nearest-neighbour rule of assignment 7, with $k = 1$, has no weights, so its VC dimension is
#    small, and its training error of zero is good evidence."

# %% [markdown] question="vc_claims" points=2
# 1. The VC dimension asks for *some* set of that size on which *every* labelling is possible. The
# triangle is one, so $h \ge 3$, and a badly placed set changes nothing. To show $h < 3$, every set of
# three points would have to fail.
# 2. Each training point is its own nearest neighbour, so the rule reproduces any labelling of any
# number of distinct points. Its VC dimension is infinite. Its training error is zero whatever the
# labels are, and so is no evidence at all (though the rule may still work well).
#
# Marking:
# - 1 point: says that one shattered set is enough for the VC dimension.
# - 1 point: finds an infinite VC dimension, because any labelling is reproduced.

# %% tags=["demo"]
review("vc_claims")

# %% [markdown]
# ## 5. Separability and dimension
#
# Beyond $n + 1$ points, some labellings fail. How many? Thomas Cover showed in 1965 that the answer
# does not depend on where the points are, provided that they are in **general position**: no three on
# a line in the plane, no four on a plane in space, and so on. Points with any continuous noise in
# them are.
#
# Let $D(m, n)$ be the number of separable labellings of $m$ points in $n$ dimensions, and add one more
# point. Each old separable labelling goes one of two ways.
#
# - All the hyperplanes that produce it put the new point on the same side. It gives one new labelling.
# - One of them passes *through* the new point. Nudge it either way, and it gives two.
#
# Having to pass through a given point costs a hyperplane one degree of freedom, just as losing a
# dimension would. So the second kind number $D(m, n - 1)$, and
#
# $$D(m + 1, n) = D(m, n) + D(m, n - 1).$$
#
# Try it: the triangle's 8, plus the 6 of three points on a line, make the square's 14. This is the
# rule of Pascal's triangle, whose entries are the binomial coefficients $\binom{a}{k}$, the number of
# ways to choose $k$ things out of $a$. Starting from $D(1, n) = 2$ and $D(m, 0) = 2$, it gives
#
# $$D(m, n) = 2\sum_{k=0}^{n}\binom{m - 1}{k}.$$
#
# Divide by $2^m$, and you have the probability that labels made by tossing a coin are separable.
#
# ### Exercise: `cover_fraction`
#
# `math.comb(a, k)` is $\binom{a}{k}$, and is 0 when $k > a$. The counts outgrow a float at about
# $m = 1000$, and NumPy's integers long before. Python's own integers have no limit.

# %%
def cover_fraction(m: int, n: int) -> float:
    """The share of the labellings of m points in general position that a hyperplane can separate.

    m: the number of points, 1 to a few thousand.  n: the number of features, not counting the bias.
    Returns: one number from 0 to 1.
    """
    ### BEGIN SOLUTION
    separable = 2 * sum(math.comb(m - 1, k) for k in range(n + 1))
    return separable / 2**m
    ### END SOLUTION

# %%
check(cover_fraction)

# %% [markdown]
# Now your formula and your linear programs can test each other, first on more and more images, and
# then on 40 images with more and more features.
#
# **Predict.** With 19 features, hyperplanes shatter 20 images and no more. How often will coin tosses
# on 30 images be separable?
#
# - [ ] Almost never :: Shattering ends when one labelling fails. That says little about the others.
# - [ ] About half the time :: Not at this size. See what your `cover_fraction` says.
# - [x] Nearly always :: Just past the VC dimension, the labellings that fail are very few.

# %% tags=["demo"]
def share_separable(m: int, n: int, true_labels: bool = False, trials: int = 30) -> float:
    rng, found = np.random.default_rng([m, n]), 0
    for _ in range(trials):
        rows = rng.choice(len(y_train), m, replace=False)
        y = y_train[rows] if true_labels else rng.choice([-1, 1], m)
        found += bool(is_separable(X_train[rows, :n], y))
    return found / trials


if ready(is_separable, cover_fraction):
    left, right = plots.panels(2, f"{images.name}: your formula (lines) and your linear programs (dots)")
    for n, colour in ((3, plots.GREEN), (19, plots.BLUE), (199, plots.GREY)):
        ms = np.arange(n + 1, 4 * (n + 1) + 1, 1 + n // 40)
        left.plot(ms / (n + 1), [cover_fraction(int(m), n) for m in ms], color=colour, label=f"n = {n}")
        if n < 199:
            ratios = [1, 1.5, 1.75, 2, 2.25, 2.5, 3, 4]
            left.plot(ratios, [share_separable(int(r * (n + 1)), n) for r in ratios], "o", color=colour)
    left.set(xlabel="points per parameter, m / (n + 1)", ylabel="share separable", title="Coin tosses")
    left.legend(loc="upper right")

    ns = range(1, 32, 3)
    right.plot(range(1, 32), [cover_fraction(40, n) for n in range(1, 32)], color=plots.BLUE)
    right.plot(ns, [share_separable(40, n) for n in ns], "o", color=plots.BLUE, label="coin tosses")
    right.plot(ns, [share_separable(40, n, True) for n in ns], "^:", color=plots.ORANGE, label="true labels")
    right.set(xlabel="features n", title="40 images")
    right.legend(loc="lower right")

# %% [markdown] tags=["reveal"]
# The dots follow the lines, as closely as 30 trials allow. Every curve on the left passes through 1/2
# at two points per parameter, and in high dimensions it is a cliff. Up to almost $2(n + 1)$ points, a
# hyperplane fits nearly any labels. A little beyond, it fits nearly none by chance.
#
# The panel of 40 images shows why the feature maps of assignment 5 work: **add enough dimensions and
# anything becomes separable**. It is also a warning, since "anything" includes noise. The true labels
# become separable much sooner than the tosses, and only there, where luck is no explanation, does a
# perfect fit tell us something.

# %% [markdown]
# **A good place to stop.** When you come back, click the next cell and choose
# Run > Run All Above Selected Cell.

# %% [markdown]
# ## 6. The VC bound
#
# Up to $m = h$, a family can produce all $2^m$ labellings. After that, Cover's count grows only as a
# polynomial in $m$. This is so for *every* family with a finite VC dimension. **Sauer's
# lemma** says that the most labellings it can produce on any $m \ge h$ points, its **growth function**
# $G(m)$, obeys
#
# $$G(m) \le \Big(\frac{e\,m}{h}\Big)^{h}, \qquad\text{that is,}\qquad
# \log G(m) \le h\Big(\log\frac{m}{h} + 1\Big).$$
#
# We would like to put $G(m)$ for $N$ in section 2. One thing is in the way: two classifiers that agree
# on the samples can still differ in $R$. Vapnik and Chervonenkis got round it by imagining a second
# sample of $m$ points, a test set. A classifier with a large gap will very likely do much worse on the
# second sample than on the first. That is an event about $2m$ points, on which there really are at
# most $G(2m)$ different classifiers, and the union bound applies.
#
# The detour costs some constant factors, which differ from book to book. We quote Vapnik's:
#
# $$\Pr\big[\text{some } f \text{ in the family has } R(f) - \hat R(f) > t\big] \le 4\,G(2m)\,e^{-mt^2}.$$
#
# As before, call the upper limit $\eta$ and solve for $t$, with Sauer's limit in place of $G(2m)$. This
# $t$ is the **VC confidence**, and it gives the **VC bound**: with probability at least $1 - \eta$,
# every $f$ in the family has
#
# $$R(f) \le \hat R(f) + \text{VC confidence}\,(h,\; m,\; \eta).$$
#
# Look at what is *not* in it: the distribution $P$, and the way that $f$ was trained.
#
# ### Exercise: `vc_confidence`
#
# Take logarithms first, since $G$ itself would overflow. You will find that $t$ depends mainly on $m/h$, the
# number of samples for each unit of capacity. For lines in the plane, 100 samples and $\eta = 0.05$,
# you should get 0.447.

# %%
def vc_confidence(h: int, m: int, eta: float) -> float:
    """The VC confidence of a family of VC dimension h, given m samples.

    1 <= h <= m.  eta: the probability of failure, between 0 and 1.
    Returns: one number, which may be above 1.
    """
    ### BEGIN SOLUTION
    return np.sqrt((h * (np.log(2 * m / h) + 1) - np.log(eta / 4)) / m)
    ### END SOLUTION

# %%
check(vc_confidence)

# %% [markdown]
# Here at last is an answer to the opening question, so let us hold it against the facts. We fit
# hyperplanes on 40 features, so $h = 41$, with ten random training sets of each size. The test error
# stands in for $R$. We also fit coin tosses, for which $R$ is exactly 0.5.
#
# A coin achieves a risk of 0.5 with no training, so a bound above 0.5 says nothing.
#
# **Predict.** With 1,000 images, how will the VC confidence compare with the measured gap?
#
# - [ ] A little smaller :: Then the bound would usually fail, and it may fail only one time in twenty.
# - [x] Over five times as large :: It must cover the worst distribution, and these images are far from that.
# - [ ] About twice as large :: It was that close for independent guessers. Hyperplanes are much more alike.

# %% tags=["demo"]
def errors_of_a_fit(X: np.ndarray, y: np.ndarray, X_new: np.ndarray, y_new: np.ndarray) -> tuple[float, float]:
    """Fit a hyperplane to X and y. Return its error there, and on the new samples."""
    classify = lesson.fit_hyperplane(X, y)
    return empirical_risk(classify(X), y, "zero_one"), empirical_risk(classify(X_new), y_new, "zero_one")


def one_run(m: int, rng: np.random.Generator) -> list[float]:
    rows = rng.choice(len(y_train), m, replace=False)
    X, X_new = X_train[rows, :40], X_test[:, :40]
    on_tosses, _ = errors_of_a_fit(X, rng.choice([-1, 1], m), X_new, y_test)
    return [*errors_of_a_fit(X, y_train[rows], X_new, y_test), on_tosses]


if ready(empirical_risk, vc_confidence):
    rng = np.random.default_rng(0)
    sizes = [m for m in (100, 200, 500, 1000, 2000, 5000, 15_000, 50_000) if m <= len(y_train)]
    runs = np.array([[one_run(m, rng) for _ in range(10)] for m in sizes])
    confidence = np.array([vc_confidence(41, m, 0.05) for m in sizes])
    lesson.plot_guarantee(plots.panels(2, f"{images.name}: hyperplanes with h = 41"), np.array(sizes), confidence, runs)

    print("     m   training error   test error     bound")
    for m, (train, test, _), term in zip(sizes, runs.mean(axis=1), confidence):
        print(f"{m:6d}{train:17.1%}{test:13.1%}{train + term:10.1%}")
    print(f"\nVC confidence for all 3,072 pixel values of 50,000 images: {vc_confidence(3073, 50_000, 0.05):.3f}")

# %% [markdown] tags=["reveal"]
# The bound holds in every run, with a great deal to spare. On CIFAR-10 it says nothing until there
# are more than 2,000 images, and with 100 it solemnly promises an error below about 110%. At 1,000
# images the measured gap is about 0.03, and the allowance is 0.45: more than ten times as much.
#
# With all 50,000 images, though, it promises an error below about 28%, *without a single test image*.
# The truth is about 20%. (On the digits, all of these sizes are too small for it to say anything. And
# strictly, the features should be fixed before the sample is drawn: ours were computed from training
# images, though without their labels.)

# %% [markdown]
# The bound must hold for the worst distribution and for the luckiest classifier in the
# family, and the union bound counts nearly identical classifiers as if each had its own chance to be
# lucky. Yet its *shape* is right. The gap on coin tosses, which is pure overfitting, falls much as the
# bound does, like $\sqrt{h/m}$.
#
# On raw pixels, the confidence term alone is above 0.5 with the whole of CIFAR-10.
#
# ## 7. Structural risk minimisation
#
# The bound has two terms that pull in opposite directions. A richer family lowers the empirical risk
# and raises the confidence term. That suggests a way to choose a model with no held-out data.
#
# Before looking at the labels, lay out $S$ **nested** families, each containing the one before, so
# that $h_1 \le h_2 \le \dots \le h_S$. Ours are hyperplanes on
# the first 1, 2, 3, 5, ... features: set the extra weights to 0 and you are back in the smaller
# family. Train in each, and keep the classifier with the lowest *bound*. This is **structural risk
# minimisation**, and the confidence term is sometimes called the structural risk.
#
# Choosing among $S$ bounds is itself a choice, and section 2 tells us its price. If each bound may
# fail with probability $\eta/S$, then all of them hold together with probability at least $1 - \eta$.
# So family $s$, whose classifier has the training error $\hat R_s$, gets the bound
#
# $$B_s = \hat R_s + \text{VC confidence}\,(h_s,\; m,\; \eta/S).$$
#
# ### Exercise: `choose_by_bound`

# %%
def choose_by_bound(risks: np.ndarray, capacities: np.ndarray, m: int, eta: float) -> tuple[int, np.ndarray]:
    """Structural risk minimisation over S nested families.

    risks: (S,), the training error in each family.  capacities: (S,), their VC dimensions.
    m: the number of samples.  eta: the probability that any of the S bounds fails.
    Returns: (best, bounds). bounds is (S,), and best is the index of the lowest, counted from 0.
    """
    ### BEGIN SOLUTION
    bounds = risks + np.array([vc_confidence(h, m, eta / len(risks)) for h in capacities])
    return np.argmin(bounds), bounds
    ### END SOLUTION

# %%
check(choose_by_bound)

# %% [markdown]
# Its rival is validation, from assignment 2. Both get the same $m$ images. Validation trains on 70% of
# them, chooses the family that does best on the rest, and then trains on all $m$. The test images only
# judge the result. The slider shows one training set of each size, and the table sums up five.

# %% tags=["demo"]
features = [n for n in (1, 2, 3, 5, 10, 20, 40, 100, 200) if n <= X_train.shape[1]]


@remembered
def contest(m: int, seed: int) -> lesson.Contest:
    rows = np.random.default_rng([m, seed]).choice(len(y_train), m, replace=False)
    X, y = X_train[rows], y_train[rows]
    train, test = np.transpose([errors_of_a_fit(X[:, :n], y, X_test[:, :n], y_test) for n in features])
    best, bounds = choose_by_bound(train, np.array(features) + 1, m, 0.05)

    X_fit, y_fit, X_held, y_held = split(X, y)
    held_out = [errors_of_a_fit(X_fit[:, :n], y_fit, X_held[:, :n], y_held)[1] for n in features]
    return lesson.Contest(train, test, bounds, by_bound=int(best), by_validation=int(np.argmin(held_out)))


def draw_contest(ax: plots.Axes, m: int = 1000) -> None:
    lesson.plot_contest(ax, features, contest(m, 0))
    ax.set_title(f"{images.name}: {m} training images")


if ready(empirical_risk, vc_confidence, choose_by_bound):
    sizes = (300, 1000, 3000, 10_000, 30_000) if images.is_cifar else (100, 300, 600, 1400)
    contests = {m: [contest(m, seed) for seed in range(5)] for m in sizes}
    slider(draw_contest, m=sizes)
    lesson.print_contests(features, contests)

# %% [markdown]
# The training error falls as features are added. With few images the test error turns up again, which
# is the overfitting of assignment 2, and the bound turns up too. So the bound has the right shape, but
# its lowest point is too far to the left.
#
# On CIFAR-10, validation takes more features as the images multiply, and ends near 18% error. The bound
# moves from about 2 features to about 5 and stays there, near 22%. In return it holds no data back and
# trains each family only once. Still, in practice people choose by validation.
#
# ### Question 3
#
# Use the curves to explain why the bound chooses fewer features than validation does. Then answer a
# colleague who says: "On raw pixels the VC bound is above 0.5, so a hyperplane on raw pixels is no
# better than a coin." How would you get a guarantee for that classifier that does say something?

# %% [markdown] question="bound_or_validation" points=2
# The bound charges each extra feature for the worst gap that it could cause on any distribution. The
# real gap, between the test and training curves, grows far more slowly. So features that lower the
# test error do not lower the training error by enough to pay the charge, and the bound underfits.
# Validation measures the real gap on this distribution, with some noise.
#
# The colleague has read an upper bound as an estimate. "At most 70%" is quite compatible with 20%. For
# a useful guarantee, fix the trained classifier and measure it on unused images. Then $N = 1$, and
# with 10,000 of them Hoeffding's term is only 0.012, whatever $h$ is.
#
# Marking:
# - 1 point: explains that the worst-case term grows faster with $h$ than the real gap.
# - 0.5 points: says that a high upper bound does not show that the risk is high.
# - 0.5 points: proposes a held-out set, with the bound of section 2.

# %% tags=["demo"]
review("bound_or_validation")

# %% [markdown]
# ## 8. Margin and capacity
#
# One puzzle is left. The RBF kernel of assignment 5 works in infinitely many dimensions, where
# $h = n + 1$ is infinite. Why does it not simply memorise?
#
# Because an SVM does not settle for *any* separating hyperplane. Let $\rho$ (rho) be the distance from
# the hyperplane to the nearest sample, which is half the width of the margin. Thick slabs shatter
# fewer points than thin planes do, and we can work out how many.
#
# Suppose that $m$ points lie within a distance $r$ of the origin. For simplicity, let the hyperplanes
# pass through the origin, with $\|w\| = 1$. If every labelling can be separated with $\rho$ to spare,
# then each labelling has a $w$ with $y_i\,w^\top x_i \ge \rho$ for all $i$. Add these up, and recall
# that a dot product with a unit vector is at most the other vector's length:
#
# $$m\rho \;\le\; w^\top \sum_i y_i x_i \;\le\; \Big\|\sum_i y_i x_i\Big\|.$$
#
# Square both ends, and average over all the labellings. In the square, each cross term
# $y_i y_j\,x_i^\top x_j$ is as often added as subtracted, so only the terms $\|x_i\|^2$ remain:
#
# $$m^2\rho^2 \;\le\; \sum_i \|x_i\|^2 \;\le\; m\,r^2, \qquad\text{so}\qquad m \le \frac{r^2}{\rho^2}.$$
#
# The dimension has vanished. With a bias, the ball of radius $r$ may be centred anywhere, and a longer
# argument gives the same ratio, rounded up (written $\lceil\;\rceil$), plus one. The old limit of
# $n + 1$ still holds too, so
#
# $$h \le \min\Big(\Big\lceil \frac{r^2}{\rho^2} \Big\rceil,\; n\Big) + 1.$$
#
# ### Exercise: `margin_capacity`
#
# Any ball that holds the samples will do. Centre it on their mean $\bar x$, so that
#
# $$r = \max_i \|x_i - \bar x\|, \qquad\qquad \rho = \min_i \frac{y_i\,(w^\top x_i + b)}{\|w\|}.$$

# %%
def margin_capacity(w: np.ndarray, b: float, X: np.ndarray, y: np.ndarray) -> int:
    """The bound on h that the margin of this hyperplane gives, with the ball centred on the mean.

    w: (n,), of any length.  b: a number.  X: (m, n), with no column of ones.
    y: (m,), each -1 or +1. Every sample is strictly on its correct side.
    Returns: a whole number, at most n + 1.
    """
    ### BEGIN SOLUTION
    radius = np.max(np.linalg.norm(X - X.mean(axis=0), axis=1))
    rho = np.min(y * (X @ w + b)) / np.linalg.norm(w)
    return min(math.ceil((radius / rho) ** 2), len(w)) + 1
    ### END SOLUTION

# %%
check(margin_capacity)

# %% [markdown]
# Try it on scikit-learn's small handwritten digits, two classes at a time. A huge `C`
# makes `SVC` a hard-margin SVM. First we tell 0 from 1, and enlarge the images by repeating each pixel,
# which adds features but no information.

# %% tags=["demo"]
from sklearn.svm import SVC

if ready(margin_capacity):
    print("  image    n + 1   your margin bound")
    for zoom in (1, 2, 4, 8):
        X, y = lesson.digit_pair(0, 1, zoom)
        svm = SVC(kernel="linear", C=1e6).fit(X, y)
        capacity = margin_capacity(svm.coef_[0], svm.intercept_[0], X, y)
        print(f"{f'{8 * zoom}x{8 * zoom}':>7}{X.shape[1] + 1:9d}{capacity:20.0f}")

# %% [markdown]
# Counting parameters, the problem became about 64 times harder. But $r$ and $\rho$ grow by the same
# factor, and the margin bound sees that nothing has changed.
#
# ### Does the margin foretell mistakes? (optional)
#
# Take all 45 pairs of digits at 16 by 16 pixels, with about 70 training images each. Every pair
# has the same $n + 1 = 257$, and every SVM has a training error of zero. The bound of section 6 cannot
# tell them apart. Can the margin, measured on the training images alone?

# %% tags=["demo"]
def capacity_and_error(X: np.ndarray, y: np.ndarray, seed: int) -> tuple[float, float]:
    X_fit, y_fit, X_new, y_new = split(X, y, held_out=0.8, seed=seed)
    svm = SVC(kernel="linear", C=1e6).fit(X_fit, y_fit)
    capacity = margin_capacity(svm.coef_[0], svm.intercept_[0], X_fit, y_fit)
    return capacity, empirical_risk(svm.predict(X_new), y_new, "zero_one")


if ready(empirical_risk, margin_capacity):
    pairs = {}
    for pair in itertools.combinations(range(10), 2):
        X, y = lesson.digit_pair(*pair, zoom=2)
        pairs[pair] = np.mean([capacity_and_error(X, y, seed) for seed in range(5)], axis=0)
    lesson.plot_pairs(plots.panels(1, "45 pairs of digits, each the mean of five training sets"), pairs)

# %% [markdown]
# It can. Pairs with a wide margin for their size are almost never confused, and the narrow ones, such
# as 1 against 8, are the hard ones. With so few images the bound's numbers would say nothing, but the
# quantity that it points to is the right one.
#
# ### Why the SVM works
#
# In the canonical form $\rho = 1/\|w\|$, so the ratio $r^2/\rho^2$ is
# $r^2\|w\|^2$. The limits $\|w\| \le 1$, $\|w\| \le 2, \dots$ make nested families, and the objective
#
# $$C\sum_i \xi_i \;+\; \tfrac12\|w\|^2$$
#
# weighs the summed slack, a stand-in for the empirical risk, against a stand-in for the capacity. As for
# the RBF kernel, its value for a sample and itself is 1, so every sample lies at a distance of 1 from the
# origin of the feature space. There $r \le 1$, and what counts is the margin, not the dimension.
#
# Two cautions. A wider margin lowers a *bound* on $h$; it does not always lower the risk. And we
# measured $r$ and $\rho$ after seeing the data, while the VC bound wants its family fixed beforehand.
# Rigorous margin bounds pay a little extra for that, and rest on the same ratio $r^2/\rho^2$.

# %% [markdown]
# ## 9. A problem of your own
#
# Section 7 trained first and looked at the bound afterwards. Why not descend on the bound itself? Neither
# the 0/1 loss nor a whole number $h$ has a slope to follow. So we put a smooth step in place of the first,
# and $1 + r^2\|w\|^2$ in place of the second. Our hyperplanes pass through the origin, with no bias.
#
# Type your **key** between quotes, as in assignment 1. It picks your loss, which the check then shows.

# %%
### BEGIN SOLUTION
key_8 = "worked example"
### END SOLUTION

# %%
check("key_8")

# %% [markdown]
# ### Exercise: `my_bound_gradient`
#
# Derive $\nabla L$ on paper, one term at a time. You may need $\tanh' u = 1 - \tanh^2 u$ or
# $\arctan' u = 1/(1 + u^2)$. An answer that only measures the slope earns nothing.

# %%
def my_bound_gradient(w: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The gradient of your own loss with respect to w.

    w: (n,).  X: (m, n), with no column of ones.  y: (m,), each -1 or +1.
    Returns: (n,).
    """
    ### BEGIN SOLUTION
    # This key has s(u) = u / sqrt(1 + u^2) and p(v) = sqrt(v log(1 + 1/v)).
    m, r_squared = len(y), np.max(np.sum(X**2, axis=1))
    u, v = 2 * y * (X @ w), (1 + r_squared * (w @ w)) / m
    step_slopes = (1 + u**2) ** -1.5
    price_slope = (np.log(1 + 1 / v) - 1 / (1 + v)) / (2 * np.sqrt(v * np.log(1 + 1 / v)))
    return -X.T @ (step_slopes * 2 * y) / (2 * m) + 0.2 * price_slope * 2 * r_squared * w / m
    ### END SOLUTION

# %%
check(my_bound_gradient)

# %% [markdown]
# **Predict.** Least squares fits 60 images with 40 features almost perfectly. How will your loss do on the test set?
#
# - [ ] Worse: it fits the training set no better :: With so few images for each weight, a close fit is little evidence.
# - [ ] The same: both are hyperplanes :: They share a worst case, but need not pick the same hyperplane.
# - [x] Better :: It will not pay for a long $w$ just to fit the last few images.

# %% tags=["demo"]
if ready(empirical_risk, my_bound_gradient):
    X, y = X_train[:60, :40], y_train[:60]
    X = X / np.linalg.norm(X, axis=1).max()  # now r = 1
    descended = np.zeros(40)
    for _ in range(500):
        descended = descended - 2 * my_bound_gradient(descended, X, y)

    print("                length of w   training error   test error")
    for name, w in (("least squares", np.linalg.lstsq(X, y)[0]), ("your loss", descended)):
        train = empirical_risk(np.sign(X @ w), y, "zero_one")
        test = empirical_risk(np.sign(X_test[:, :40] @ w), y_test, "zero_one")
        print(f"{name:16}{np.linalg.norm(w):11.1f}{train:17.1%}{test:13.1%}")
    print(f"your loss fell from {own_loss('key_8')(0 * descended, X, y):.3f} to {own_loss('key_8')(descended, X, y):.3f}")

# %% [markdown] tags=["reveal"]
# Your $w$ is shorter and does better on new images, though no better on the old. The price is only part of
# the reason: a step, unlike a square, stops pulling at a sample that is far on either side. Your loss borrows
# the bound's shape but not its constants, so its value is no guarantee.

# %% [markdown]
# ## Recap
#
# - We want a low expected risk, and can measure only the empirical risk. Choosing by it makes it
#   optimistic.
# - A choice among $N$ classifiers costs about $\sqrt{\log N / m}$.
# - For an infinite family, count labellings. The VC dimension is the size of the largest set that can be
#   shattered: $n + 1$ for hyperplanes, which also fit most labellings of up to $2(n + 1)$ points.
# - The VC bound holds for every distribution, and is therefore loose. Trust its shape more than
#   its numbers.
# - Structural risk minimisation chooses the family with the lowest bound. It is safe, and timid.
# - A margin limits capacity through $r^2/\rho^2$, whatever the dimension.

# %% [markdown]
# ## Quiz
#
# **1.** Lines cannot shatter a square. What does that alone prove about their VC dimension?
#
# - [ ] It is at most 3 :: For that, every set of four points must fail.
# - [ ] It is at least 3 :: For that, you must show a set of three that is shattered.
# - [x] Nothing :: One set that fails leaves room for another that does not.

# %% [markdown]
# **2.** In assignment 2 you chose $\lambda$ by its validation error. As an estimate of the risk, the winner's score is
#
# - [x] a little too low :: It is the best of $N$ tries.
# - [ ] fair :: The weights never saw those samples, but the choice did.
# - [ ] a little too high :: A setting with bad luck seldom wins.

# %% [markdown]
# **3.** Lowering $C$ in the SVM of assignment 4 tends to give
#
# - [ ] a longer $w$ :: Cheap slack gives less reason to pay for length.
# - [x] less capacity :: A shorter $w$ means a wider margin.
# - [ ] less slack :: Slack has become cheaper.

# %% [markdown]
# ## Further reading
#
# - Abu-Mostafa, Magdon-Ismail and Lin, *Learning from Data* (2012), chapter 2, is a gentle road to the VC bound.
# - Burges, "A Tutorial on Support Vector Machines for Pattern Recognition" (1998), ties it to margins.
# - Shalev-Shwartz and Ben-David, *Understanding Machine Learning* (2014), chapter 6, proves Sauer's lemma.
#
# ## Looking back
#
# Each method in this course answers the same three questions. Which functions may I choose from? How
# do I score them on the data? And what stops me from fitting the noise?
#
# | Assignment | The family | Fitted by | Held in check by |
# |:--|:--|:--|:--|
# | 1. Logistic regression | hyperplanes | log loss, gradient descent | having few features |
# | 2. Regularisation | polynomials | squared or log loss | the degree and the penalty $\lambda$ |
# | 3. Softmax | a linear score for each class | cross-entropy, mini-batches | $\lambda$, and many images |
# | 4. Support vector machines | hyperplanes with a margin | hinge loss | the margin, through $C$ |
# | 5. Kernels | hyperplanes in a feature space | the dual problem | $C$ and the kernel's width $\sigma$ |
# | 6. Gaussian classifiers | a density for each class | maximum likelihood | shared or shrunken covariances |
# | 7. Nearest neighbours | a vote among stored samples | remembering | the number of voters $k$ |
# | 8. Risk and capacity | nested families | empirical risk | a price on capacity |
#
# The last column is one idea in many forms: a sample can support only so much choice.
#
# When you meet a new problem, put a test set away first. Start with a linear model, and check its
# gradient. Compare the training and validation errors: if both are high, add capacity, and if they
# are far apart, add data or take capacity away. Open the test set once.
#
# From here, the natural next step is to *learn* the features. A neural network is assignment 3's
# softmax on top of features that are trained by the same gradient descent. Large networks can fit coin
# tosses, as our first hyperplane did, and yet they generalise from true labels. Explaining that in
# full is still an open problem.
#
# *CIFAR-10 is by Alex Krizhevsky, Vinod Nair and Geoffrey Hinton, and the digits are by Ethem Alpaydin
# and Cenk Kaynak.*
