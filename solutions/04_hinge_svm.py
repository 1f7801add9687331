# %% [markdown]
# # 4. Margins and the hinge loss
#
# A laboratory has analysed wines from three grape varieties, all grown in Piedmont. Two measurements
# are enough to tell a Barolo from a Barbera: many different lines separate the two without a single
# mistake. **Which of those lines should we trust with the next bottle?**
#
# The answer, *the one that leaves the most room*, leads to the **support vector machine** (SVM). By
# the end you will be able to
#
# - measure the distance from a sample to a boundary, and the width of a margin,
# - turn "leave the most room" into a loss, and make it cope with classes that overlap,
# - minimise a loss that has corners, and match a professional solver,
# - say what the parameter $C$ trades against what, and choose it by validation,
# - train a ten-class SVM on photographs, and compare it with softmax.
#
# Allow about four hours, in two sittings; section 9 is optional. You need the ideas of assignments 2
# and 3, but none of their code. If you are stuck, run `hint(slack)`, or the like, in a new cell.
#
# <!-- points -->

# %%
from collections.abc import Callable

import numpy as np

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
from lecture_lib.data import add_ones, split, standardize
from lecture_lib.images import load_images
from lecture_lib.lessons import hinge as lesson

# %% tags=["demo"]
images = load_images()  # for section 9

# %% [markdown]
# ## 1. Too many perfect lines
#
# Two changes of notation will make every formula shorter. The labels are now $-1$ and $+1$. And the
# bias gets a name of its own, $b$, because it plays a different part from the weights $w$ in the
# geometry. So there is **no column of ones** until section 8.
#
# | Symbol | In code | Shape | Meaning |
# |:--|:--|:--|:--|
# | $X$ | `X` | (m, n) | $m$ samples $x_i$, one in each row |
# | $y$ | `y` | (m,) | the labels, $-1$ or $+1$ |
# | $w$ | `w` | (n,) | the weights; their length is $\lVert w \rVert = \sqrt{w^\top w}$ |
# | $b$ | `b` | a number | the bias |
# | $z_i = w^\top x_i + b$ | | a number | the score of sample $i$; we predict its sign |
#
# The model is the same as before: put $b$ in front of $w$ and a 1 in front of $x$, and the score is
# $\theta^\top x$ again. The boundary $w^\top x + b = 0$ is a line for two features, a plane for
# three, and in general a **hyperplane**.
#
# Here is what the new labels buy. A sample is on its correct side when its score and its label have
# the same sign, so one inequality covers both classes: $y_i z_i > 0$. If some hyperplane achieves
# that for every sample, the data are **linearly separable**.
#
# Here are three lines that make no mistakes. Which would you bet on?

# %% tags=["demo"]
X_apart, y_apart = lesson.wines("Barbera", "Barolo")
lesson.plot_candidates(plots.panels(), X_apart, y_apart)

# %% [markdown]
# Training accuracy cannot choose between them. But lines A and C pass so close to some wines that a
# slightly different bottle would fall on the wrong side. Line B keeps its distance. To make that
# instinct precise, we must be able to measure distance.
#
# ## 2. The distance to a hyperplane
#
# Take two points $p$ and $q$ on the hyperplane. Both have score 0, and subtracting gives
# $w^\top (p - q) = 0$. So $w$ is perpendicular to every direction within the hyperplane. It sets the
# hyperplane's direction, and $b$ slides it to and fro.
#
# Now reach any point $x$ by starting at the nearest point $p$ of the hyperplane and walking a
# distance $d$ along the unit vector $w / \lVert w \rVert$. The score of $x$ is then
#
# $$w^\top \Big(p + d\,\frac{w}{\lVert w \rVert}\Big) + b
# = \underbrace{w^\top p + b}_{0} + d\,\frac{w^\top w}{\lVert w \rVert} = d\,\lVert w \rVert,
# \qquad\text{so}\qquad d = \frac{w^\top x + b}{\lVert w \rVert}.$$
#
# This **signed distance** is positive on the side to which $w$ points and negative on the other. The
# ordinary distance is $|d|$. For example, with $w = (3, 4)$ and $b = -5$, the point $(3, 4)$ has
# score 20 and lies $20/5 = 4$ from the line. The origin lies 1 from it, on the other side.
#
# ### Exercise: `signed_distance`

# %%
def signed_distance(w: np.ndarray, b: float, X: np.ndarray) -> np.ndarray:
    """The distance of each sample from the hyperplane, positive on the side to which w points.

    w: (n,), not all zero.  b: a number.  X: (m, n), with no column of ones.
    Returns: (m,).
    """
    ### BEGIN SOLUTION
    return (X @ w + b) / np.linalg.norm(w)
    ### END SOLUTION

# %%
check(signed_distance)

# %% [markdown]
# Choose a direction for $w$, and slide the line until it is equally far from the nearest wine of each
# class: we have no reason to favour either. The empty band around it is the **margin**. Below, your
# function measures it.
#
# **Predict.** Turn $w$ until the band is at its widest. How many wines touch it then?
#
# - [ ] One :: The line is equally far from the nearest wine of each class.
# - [ ] Two, one of each class :: That happens only if the two face each other squarely across the
#   band. Here they do not, so it can still turn and widen.
# - [x] Three :: Two wines hold the edges, and a third stops the turning.

# %% tags=["demo"]
def draw_direction(ax: plots.Axes, degrees: int = 65) -> None:
    w = np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])
    d = np.asarray(signed_distance(w, 0.0, X_apart))
    low, high = d[y_apart == -1].max(), d[y_apart == 1].min()
    lesson.plot_wines(ax, X_apart, y_apart, "Barbera", "Barolo")
    lesson.plot_band(ax, w, -(low + high) / 2, edge=(high - low) / 2)
    plots.ring(ax, X_apart[(np.abs(d - low) < 0.005) | (np.abs(d - high) < 0.005)])
    ax.set_title(f"w at {degrees}°: the margin is {high - low:.2f} wide")


if ready(signed_distance):
    slider(draw_direction, degrees=range(61, 121, 2))

# %% [markdown] tags=["reveal"]
# Every one of these lines is perfect on the training set, yet the band is widest, about 0.65, only
# near 99°. In most directions one wine of each class touches it. At the best one it jams against a
# third, and can turn neither way without getting narrower.

# %% [markdown]
# The SVM is this search, done properly and in any number of dimensions. A wide margin means that
# every training sample can be disturbed by half the width before any decision changes. Assignment 8
# gives a deeper reason to want one: insisting on a wide margin limits what a model can memorise.
#
# ## 3. The widest margin
#
# There is a nuisance to remove first. The lines $x_1 + x_2 - 2 = 0$ and $5x_1 + 5x_2 - 10 = 0$ are
# the same line, so one hyperplane has endlessly many descriptions $(w, b)$. We are free to pick a
# convenient one. In the **canonical form**, $w$ and $b$ are scaled so that the sample nearest to the
# hyperplane has a score of exactly $+1$ or $-1$:
#
# $$\min_i\, |w^\top x_i + b| = 1.$$
#
# ### Exercise: `canonical_form`
#
# Work out what to divide by. Neither the hyperplane nor any prediction may change.

# %%
def canonical_form(w: np.ndarray, b: float, X: np.ndarray) -> tuple[np.ndarray, float]:
    """The same classifier, scaled so that the smallest absolute score over X is 1.

    w: (n,), to be left unchanged.  b: a number.  X: (m, n), with no sample exactly on the hyperplane.
    Returns: (w, b), the new weights (n,) and the new bias.
    """
    ### BEGIN SOLUTION
    nearest = np.min(np.abs(X @ w + b))
    return w / nearest, b / nearest
    ### END SOLUTION

# %%
check(canonical_form)

# %% [markdown]
# Now the edges of the margin are the hyperplanes with scores $+1$ and $-1$. By section 2 each lies
# $1 / \lVert w \rVert$ from the boundary, so
#
# $$\text{width of the margin} = \frac{1}{\lVert w \rVert} + \frac{1}{\lVert w \rVert} = \frac{2}{\lVert w \rVert}.$$
#
# The data have vanished from the formula. **Short weights mean a wide margin**: the score then climbs
# slowly, and takes a long way to get from $-1$ to $+1$.
#
# ### Exercise: `margin_width`

# %%
def margin_width(w: np.ndarray) -> float:
    """The distance between the hyperplanes on which the score is -1 and +1.

    w: (n,), not all zero.
    Returns: one number.
    """
    ### BEGIN SOLUTION
    return 2 / np.linalg.norm(w)
    ### END SOLUTION

# %%
check(margin_width)

# %% [markdown]
# Here is a case small enough to do by hand: $(0, 0)$ has label $-1$, and $(2, 2)$ and $(3, 3)$ have
# label $+1$. Two boundaries that separate them are $x_1 - 1 = 0$ and $5x_1 + 5x_2 - 10 = 0$.
#
# Put each into canonical form, and compare your widths with the picture's.

# %% tags=["demo"]
if ready(canonical_form, margin_width):
    X_three, y_three = np.array([[0.0, 0], [2, 2], [3, 3]]), np.array([-1, 1, 1])
    for ax, w, b in zip(plots.panels(2), ([1.0, 0], [5.0, 5]), (-1.0, -10.0)):
        w, b = canonical_form(np.array(w), b, X_three)
        plots.points(ax, X_three, y_three, size=60, legend="lower right")
        ax.set(xlim=(-1.5, 4.5), ylim=(-1, 4), aspect="equal")
        lesson.plot_band(ax, w, b)
        ax.set_title(f"w = ({w[0]:g}, {w[1]:g}), b = {b:g}: width {margin_width(np.array(w)):.2f}")

# %% [markdown]
# The second has $w = (\frac12, \frac12)$, $b = -1$ and width $2\sqrt2 \approx 2.83$. Nothing can beat
# it, since that is the whole distance from $(0, 0)$ to $(2, 2)$.
#
# We can now say what we want in general. Every sample must be on its correct side and outside the
# band, which is $y_i z_i \ge 1$. Subject to that, $2 / \lVert w \rVert$ should be as large as
# possible. That is the same as making $\frac12 \lVert w \rVert^2$ small, which is easier to
# differentiate. This is the **hard-margin SVM**:
#
# $$\text{minimise } \tfrac12 \lVert w \rVert^2 \quad\text{over } w \text{ and } b,
# \qquad\text{subject to } y_i (w^\top x_i + b) \ge 1 \text{ for every } i.$$
#
# The solution is canonical without being asked: if every inequality had room to spare, we could
# shrink $w$ further. The samples that touch the band and hold it in place are the **support
# vectors**. Here they are $(0, 0)$ and $(2, 2)$. Delete $(3, 3)$ and nothing changes.
#
# ### Question 1
#
# A friend looks at the solution $w = (\frac12, \frac12)$, $b = -1$, and says: "I can do better. Halve
# $w$ and $b$, and `margin_width` doubles." What happens to the boundary, and to the true distance from
# it to the nearest sample? Which part of the hard-margin problem rules out the trick? Give numbers.

# %% [markdown] question="halving_the_weights" points=2
# Halving both leaves the set of points with score 0 unchanged, so the boundary is the same line and
# the nearest samples are still $\sqrt2$ from it: the score and $\lVert w \rVert$ both halve, and their
# ratio does not. Only the band between the scores $\pm 1$ has doubled, and it is no longer empty.
# The samples $(0, 0)$ and $(2, 2)$ now have $y_i z_i = \frac12$, which breaks the constraint
# $y_i z_i \ge 1$. The formula $2 / \lVert w \rVert$ measures an empty gap only while the constraints hold.
#
# Marking:
# - 0.5 points: says that the boundary is the same line.
# - 0.5 points: says that the true distance to the nearest samples is unchanged.
# - 1 point: shows that a support vector now has $y_i z_i = 1/2 < 1$.

# %% tags=["demo"]
review("halving_the_weights")

# %% [markdown]
# ## 4. When no line will do
#
# The third variety, Grignolino, overlaps with Barolo. No hyperplane meets all the constraints, and the
# hard-margin problem has no solution. So we let each sample fall short, and keep account. Sample $i$
# gets a **slack** $\xi_i \ge 0$ (the Greek letter xi), and its constraint is eased to
#
# $$y_i (w^\top x_i + b) \ge 1 - \xi_i.$$
#
# Slack will have a price, so a sample takes the *least* $\xi_i$ that meets both inequalities.
# There are three kinds of sample:
#
# | Where it is | $y_i z_i$ | Slack |
# |:--|:--|:--|
# | on its own side, outside the band or on its edge | $1$ or more | $\xi_i = 0$ |
# | on its own side, but inside the band | from $0$ to $1$ | $0 < \xi_i \le 1$ |
# | on the wrong side: misclassified | below $0$ | $\xi_i > 1$ |
#
# ### Exercise: `slack`
#
# Find one expression for that least slack, which covers all three kinds.

# %%
def slack(w: np.ndarray, b: float, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The least slack that each sample needs.

    w: (n,).  b: a number.  X: (m, n).  y: (m,), each -1 or +1.
    Returns: (m,), none of them negative.
    """
    ### BEGIN SOLUTION
    return np.maximum(0, 1 - y * (X @ w + b))
    ### END SOLUTION

# %%
check(slack)

# %% [markdown]
# Below is a line chosen by eye. Each wine with slack is tied to the edge that it should have stayed
# behind, and the tie's length is $\xi_i / \lVert w \rVert$.

# %% tags=["demo"]
X_mixed, y_mixed = lesson.wines("Grignolino", "Barolo")
if ready(slack):
    w_eye, b_eye = np.array([2.0, 0.6]), -0.3
    ax = plots.panels(figsize=(6.5, 5))
    lesson.plot_slack(ax, w_eye, b_eye, X_mixed, y_mixed, slack(w_eye, b_eye, X_mixed, y_mixed))

# %% [markdown]
# Wines inside the band need some slack even on their own side. And a Grignolino deep
# among the Barolos has crossed the whole band, so its slack is above 2. Most wines need none at all.
#
# ## 5. The hinge loss
#
# We now want two things that pull against each other: a wide margin, and little slack. It would be
# natural to *count* the samples with slack. But a count is a staircase, flat almost everywhere, so it
# offers no slope to follow, and minimising it is a hard combinatorial search. We *add up* the slack
# instead, at a price of $C > 0$ for each unit. This is the **soft-margin SVM**:
#
# $$J(w, b) = \tfrac12 \lVert w \rVert^2 + C \sum_{i=1}^{m} \xi_i
# = \tfrac12 \lVert w \rVert^2 + C \sum_{i=1}^{m} \max\big(0,\; 1 - y_i (w^\top x_i + b)\big).$$
#
# The constraints have gone, and what is left is a loss like any other. Every misclassified sample has
# $\xi_i > 1$, so the summed slack is at least the number of training mistakes, and pushing it down
# holds them down too.
#
# ### Exercise: `hinge_loss`
#
# By tradition this loss has a **sum** where our others have a mean. You may call your `slack`.

# %%
def hinge_loss(w: np.ndarray, b: float, X: np.ndarray, y: np.ndarray, C: float) -> float:
    """The soft-margin objective J(w, b): half the squared length of w, plus C times the summed slack.

    w: (n,).  b: a number.  X: (m, n).  y: (m,), each -1 or +1.  C: the price of slack.
    Returns: one number.
    """
    ### BEGIN SOLUTION
    return w @ w / 2 + C * np.sum(slack(w, b, X, y))
    ### END SOLUTION

# %%
check(hinge_loss)

# %% [markdown]
# Here is what one sample costs as a function of $y z$, beside the log loss of assignment 1, which for
# these labels is $\log(1 + e^{-yz})$.

# %% tags=["demo"]
if ready(slack):
    yz = np.linspace(-2, 3, 101)
    lesson.plot_costs(plots.panels(), yz, slack(np.ones(1), 0.0, yz[:, None], np.ones(101)))

# %% [markdown]
# The shape gives the **hinge loss** its name. Like the log loss it is convex, and grows in a straight
# line for bad mistakes. Unlike the log loss it has a corner, and is *exactly* zero from $yz = 1$ onwards.
#
# **You have met this loss's first term before.** Dividing by $Cm$ does not move the minimum, and gives
#
# $$\frac{J}{Cm} = \frac1m \sum_{i=1}^{m} \xi_i + \frac{\lambda}{2} \lVert w \rVert^2,
# \qquad \lambda = \frac{1}{Cm}.$$
#
# That is a mean cost plus an L2 penalty that spares the bias, as in assignment 3. (Assignment 2 wrote
# the factor as $\lambda / 2m$, so its $\lambda$ is $1/C$.) Widening the margin *is* regularisation,
# and a **large $C$ is a weak penalty**.
#
# ## 6. Going downhill with corners
#
# At a corner there is no derivative. But a convex function always has a straight line that touches it
# there and never rises above it, and the slope of any such line is called a **subgradient**. Where the
# function is smooth, the derivative is the only one. At the hinge's corner, any slope from $-1$ to $0$
# will do, and we take $0$.
#
# So there are two cases. Call a sample **active** if $y_i z_i < 1$. An active sample has
# $\xi_i = 1 - y_i (w^\top x_i + b)$, which is easy to differentiate. Any other contributes nothing.
#
# ### Exercise: `hinge_gradient`
#
# Differentiate $J$ with respect to one weight $w_j$, and then to $b$. We shall call this function
# thousands of times, so arrays will serve you better than a loop.

# %%
def hinge_gradient(w: np.ndarray, b: float, X: np.ndarray, y: np.ndarray, C: float) -> tuple[np.ndarray, float]:
    """A subgradient of hinge_loss.

    w: (n,), to be left unchanged.  b: a number.  X: (m, n).  y: (m,), each -1 or +1.
    C: the price of slack.
    Returns: (dw, db), the slopes with respect to w, shape (n,), and to b, one number.
    """
    ### BEGIN SOLUTION
    active = slack(w, b, X, y) > 0
    dw = w - C * (y[active] @ X[active])
    db = -C * np.sum(y[active])
    return dw, db
    ### END SOLUTION

# %%
check(hinge_gradient)

# %% [markdown]
# To train, we pack the parameters into one vector $\theta = (b, w)$ again.
#
# **Predict.** At $w = (1, 0)$ and $b = 0$, a sample $x = (1, 0)$ with label $+1$ sits exactly on its
# corner. Will your subgradient pass a check by central differences there?
#
# - [ ] Yes, as it does elsewhere :: The check nudges both ways. What slope does each nudge meet?
# - [x] No, they will disagree :: The check measures another slope than the one we chose.
# - [ ] The check will give `nan` :: It only subtracts two values of $J$, and both are finite.

# %% tags=["demo"]
def objective(X: np.ndarray, y: np.ndarray, C: float) -> tuple[Callable, Callable]:
    """Your loss and your subgradient, as functions of theta = (b, w) alone."""

    def loss(theta: np.ndarray) -> float:
        return hinge_loss(theta[1:], theta[0], X, y, C)

    def gradient(theta: np.ndarray) -> np.ndarray:
        dw, db = hinge_gradient(theta[1:], theta[0], X, y, C)
        return np.append(db, dw)

    return loss, gradient


if ready(hinge_loss, hinge_gradient):
    wines = objective(X_mixed, y_mixed, 1.0)
    corner = objective(np.array([[1.0, 0]]), np.array([1]), 1.0)
    print(f"gradient check on the wines: {gradient_check(*wines, [0.3, 0.8, -0.5]):.0e}")
    print(f"gradient check at a corner:  {gradient_check(*corner, [0.0, 1, 0]):.0e}")

# %% [markdown] tags=["reveal"]
# At the corner the check fails, and your code is not to blame. The nudges land on both sides and
# measure a slope halfway between the two. Test a loss with corners at a point chosen at random.

# %% [markdown]
# Corners upset gradient descent too. In a smooth bowl the gradient fades as we near the bottom, so the
# moves shorten by themselves. Now try $|\theta|$ with $\varepsilon = 0.3$, starting at $0.1$. The slope
# is always $\pm 1$, and we hop $0.1, -0.2, 0.1, -0.2, \dots$ for ever. There are two cures, and we use
# both.
#
# 1. **Shrink the steps.** Give step $t$ its own size $\varepsilon_t$, such as $\varepsilon_1 / \sqrt{t}$.
#    The hops die away, but slowly enough that we can still travel any distance.
# 2. **Average.** The hops fall on all sides of the minimum, so their mean is usually closer than they
#    are. Leave out the first half of the journey, when we were still far away.
#
# With $\nabla J$ a subgradient and $T$ steps, **subgradient descent** with averaging is
#
# $$\theta_t = \theta_{t-1} - \varepsilon_t\, \nabla J(\theta_{t-1}) \quad\text{for } t = 1, \dots, T,
# \qquad\qquad \bar\theta = \frac{\theta_{T/2 + 1} + \dots + \theta_T}{T/2}.$$
#
# Here $\theta_t$ is the whole vector after $t$ steps. With four steps, the answer is
# $(\theta_3 + \theta_4)/2$.
#
# ### Exercise: `subgradient_descent`
#
# In section 9 the same function will train a whole matrix of weights, so let $\theta$ have any shape.

# %%
def subgradient_descent(gradient: Callable, theta0: np.ndarray, step_sizes: np.ndarray) -> np.ndarray:
    """Take one step for each step size, and average the points reached by the last half of the steps.

    gradient: a function of theta alone.  theta0: floats of any shape, to be left unchanged.
    step_sizes: (T,), in the order of use. T is even and at least 2.
    Returns: the same shape as theta0, the mean of the last T/2 points.
    """
    ### BEGIN SOLUTION
    theta, path = theta0, []
    for step in step_sizes:
        theta = theta - step * gradient(theta)
        path.append(theta)
    return np.mean(path[len(path) // 2 :], axis=0)
    ### END SOLUTION

# %%
check(subgradient_descent)

# %% [markdown]
# Time to train on the overlapping wines. scikit-learn's `SVC(kernel="linear")` minimises the very same
# $J$ with the very same $C$, by a quite different method, so it tells us where the bottom is. (Its
# `LinearSVC` does not: by default that squares the slack and penalises the bias.)

# %% tags=["demo"]
from sklearn.svm import SVC

if ready(hinge_loss, hinge_gradient, subgradient_descent):
    wine_loss, wine_gradient = objective(X_mixed, y_mixed, C=1.0)
    library = SVC(kernel="linear", C=1.0, tol=1e-8).fit(X_mixed, y_mixed)
    theta_library = np.append(library.intercept_, library.coef_)

    t = np.arange(1, 1001)
    schedules = {"constant steps": np.full(1000, 0.05), "shrinking steps": 0.05 / np.sqrt(t)}
    for ax, (name, step_sizes) in zip(plots.panels(2, sharey=True), schedules.items()):
        watched, visited = lesson.watch(wine_gradient)
        theta_mean = subgradient_descent(watched, np.zeros(3), step_sizes)
        lesson.plot_progress(ax, wine_loss, visited, theta_mean, theta_library, name)
        print(f"{name:16} (b, w) = {np.round(theta_mean, 3)}   J = {wine_loss(np.array(theta_mean)):.4f}")
    print(f"{'scikit-learn':16} (b, w) = {np.round(theta_library, 3)}   J = {wine_loss(theta_library):.4f}")

# %% [markdown]
# With constant steps the loss jumps up and down and stops improving, although the average
# is much better than a typical point on the path. With shrinking steps the hops die down, and your
# result agrees with the library to about two decimal places.
#
# **Predict.** Throw away every wine that is safely beyond its edge of the band, which is most of them,
# and train again. What happens to the band?
#
# - [x] Nothing :: Near the minimum, those wines added nothing to $J$ or to its slope.
# - [ ] It widens :: Were those the wines that held it in?
# - [ ] It shifts towards the class that lost more :: That would be so if every wine pulled on it.

# %% tags=["demo"]
def train_svm(X: np.ndarray, y: np.ndarray, C: float) -> tuple[np.ndarray, float]:
    step_sizes = 0.1 / (1 + C) / np.sqrt(np.arange(1, 2001))  # a larger C makes J steeper
    theta = subgradient_descent(objective(X, y, C)[1], np.zeros(X.shape[1] + 1), step_sizes)
    return np.array(theta[1:]), theta[0]


if ready(slack, hinge_gradient, subgradient_descent):
    w_all, b_all = train_svm(X_mixed, y_mixed, C=1.0)
    # A band that is 1% wider also catches the wines on the edge.
    support = np.asarray(slack(0.99 * w_all, 0.99 * b_all, X_mixed, y_mixed)) > 0
    for ax, keep in zip(plots.panels(2), (np.full(len(y_mixed), True), support)):
        w, b = train_svm(X_mixed[keep], y_mixed[keep], C=1.0)
        lesson.plot_wines(ax, X_mixed[keep], y_mixed[keep], "Grignolino", "Barolo")
        lesson.plot_band(ax, w, b)
        ax.set_title(f"{keep.sum()} wines: w = ({w[0]:.2f}, {w[1]:.2f}), b = {b:.2f}")

# %% [markdown] tags=["reveal"]
# Nothing changes, to within the accuracy of our descent. More than three quarters of the wines have no
# say at all. The log loss is never quite flat, so in logistic regression every sample keeps pulling.

# %% [markdown]
# **Which samples decide the answer?** At the minimum, some subgradient is zero. Each sample's hinge
# has slope $-1$ if it is active, $0$ if it is safe, and anything between if it is on its corner. Write
# $\alpha_i$ for $-C$ times that slope. Then $\nabla_w J = w - \sum_i \alpha_i y_i x_i$ and
# $\partial J / \partial b = -\sum_i \alpha_i y_i$, and setting both to zero gives
#
# $$w = \sum_{i=1}^{m} \alpha_i\, y_i\, x_i, \qquad \sum_{i=1}^{m} \alpha_i\, y_i = 0,
# \qquad\text{where }\; \begin{cases}
# \alpha_i = 0 & \text{if } y_i z_i > 1, \\
# 0 \le \alpha_i \le C & \text{if } y_i z_i = 1, \\
# \alpha_i = C & \text{if } y_i z_i < 1. \end{cases}$$
#
# Think of $\alpha_i$ as how hard sample $i$ pushes on the boundary. The two classes push equally hard,
# and no sample, however badly placed, can push harder than $C$. The **support vectors** are the samples
# with $\alpha_i > 0$. With a soft margin they lie on the edge of the band *or anywhere on the wrong side
# of that edge*. Assignment 5 solves for the $\alpha_i$ directly.
#
# **A good place to stop.** When you come back, click the next cell and choose
# Run > Run All Above Selected Cell.

# %% [markdown]
# ## 7. The price of slack
#
# **Predict.** What happens as $C$ rises from 0.01 to 100?
#
# - [ ] The band widens, and fewer wines need slack :: A wider band takes in more wines.
# - [ ] The band narrows until no wine needs slack :: These classes overlap, whatever the price.
# - [x] The band narrows, and then settles :: Longer weights cut the slack, but only up to a point.

# %% tags=["demo"]
@remembered
def wine_svm(C: float) -> tuple[np.ndarray, float]:
    return train_svm(X_mixed, y_mixed, C)


def draw_price(ax: plots.Axes, C: float = 0.03) -> None:
    w, b = wine_svm(C)
    lesson.plot_slack(ax, w, b, X_mixed, y_mixed, slack(w, b, X_mixed, y_mixed), ties=False)
    ax.set_title(f"C = {C:g}: the margin is {margin_width(w):.2f} wide")


if ready(margin_width, slack, hinge_gradient, subgradient_descent):
    fits = {C: wine_svm(C) for C in (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 100)}
    slider(draw_price, C=fits)

# %% [markdown] tags=["reveal"]
# When slack is cheap the band is wide, and many of the wines have a say. As it gets dearer the band
# narrows and rests on the few wines near the boundary. On separable data a large enough $C$ gives
# the hard margin. Here no price can remove the overlap, and from $C = 10$ on little changes.

# %% [markdown]
# With two features a line cannot overfit much. So go back to the tumours of assignment 1, with all 30
# measurements. We cannot choose $C$ by $J$ or by training accuracy, so we use five-fold validation, as
# in assignment 2, and touch the test set once, at the end. Subgradient descent is slow when $C$ is huge,
# so the library does these fits: you have seen that it solves your problem.

# %% tags=["demo"]
from sklearn.model_selection import validation_curve

raw_train, y_tumours, raw_test, y_tumours_test = split(*lesson.tumours())
X_tumours, X_tumours_test = standardize(raw_train), standardize(raw_test, like=raw_train)

prices = 10.0 ** np.arange(-3, 4)
on_training, on_validation = validation_curve(
    SVC(kernel="linear"), X_tumours, y_tumours, param_name="C", param_range=prices, cv=5
)
lesson.plot_validation(plots.panels(), prices, on_training.mean(axis=1), on_validation.mean(axis=1))

best_C = prices[np.argmax(on_validation.mean(axis=1))]
chosen = SVC(kernel="linear", C=best_C).fit(X_tumours, y_tumours)
print(f"Validation chooses C = {best_C:g}. Test accuracy: {chosen.score(X_tumours_test, y_tumours_test):.1%}")

# %% [markdown]
# From $C = 100$ on, the SVM classifies every training tumour correctly, and is the worse for it: it has
# given up its margin to please a few awkward cases. At the other end it underfits. The best $C$ lies
# between, and since it could be of any size, we search in powers of ten.
#
# ### Question 2
#
# By accident, every row of a training set is pasted in twice. You train with the same $C$ as before.
# Write down the new $J$, and say what you expect of the margin. Which $C$ would give back the old
# classifier? Would the accident change a *hard-margin* SVM on separable data?

# %% [markdown] question="every_row_twice" points=2
# Every slack is counted twice and the first term is not, so
# $J = \frac12 \lVert w \rVert^2 + 2C \sum_i \xi_i$, with the sum over the original rows. That is the old
# problem with $C$ doubled, so the margin gets narrower (or at most stays as it is). Training with $C/2$
# gives back the old classifier. A hard-margin SVM does not change: it has no sum over the samples, and
# stating a constraint twice rules out nothing new.
#
# Marking:
# - 0.5 points: sees that doubling the rows acts as $2C$, which narrows the margin.
# - 0.5 points: says that training with $C/2$ gives back the old classifier.
# - 1 point: explains why a hard-margin SVM does not change.

# %% tags=["demo"]
review("every_row_twice")

# %% [markdown]
# ## 8. More than two classes
#
# For $K$ classes we return to the notation of assignment 3. The labels run from $0$ to $K - 1$, and $X$
# has its **column of ones** again. Row $k$ of the $(K, n)$ matrix $W$ holds the bias and then the weights
# of class $k$. The score of sample $i$ for class $k$ is $s_{ik} = \sum_j W_{kj}\, x_{ij}$, and the highest
# score wins.
#
# What is a margin now? We ask the true class $y_i$ to beat *each* rival by at least a lead $\Delta$
# (delta), usually 1. Each rival that comes too close is charged its shortfall:
#
# $$L_i = \sum_{k \ne y_i} \max\big(0,\; s_{ik} - s_{i y_i} + \Delta\big).$$
#
# Say the scores are $(2.0,\ 3.5,\ 1.4)$, the true class is 0, and $\Delta = 1$. Class 1 is ahead, and
# costs $3.5 - 2.0 + 1 = 2.5$. Class 2 is behind, but not by enough, and costs $1.4 - 2.0 + 1 = 0.4$. So
# $L_i = 2.9$. With only two classes there is one rival, and for $\Delta = 1$ this is the slack of
# section 4, with $z$ the difference between the two scores.
#
# The **multiclass hinge loss** is the mean of these costs, plus a penalty that spares the biases in
# column 0:
#
# $$J(W) = \frac1m \sum_{i=1}^{m} L_i + \frac{\lambda}{2} \sum_{k} \sum_{j \ge 1} W_{kj}^2.$$
#
# We go back to a mean and $\lambda$ because we shall train on mini-batches. In this form the loss of a
# random batch is an estimate of the loss of the whole set, whatever the size of the batch.
#
# ### Exercise: `multiclass_hinge_loss`

# %%
def multiclass_hinge_loss(W: np.ndarray, X: np.ndarray, y: np.ndarray, lam: float, delta: float) -> float:
    """The mean over the samples of their shortfalls, summed over the rival classes, plus the penalty.

    W: (K, n), biases in column 0.  X: (m, n), with its column of ones.
    y: (m,), integers from 0 to K - 1. A class may be absent.
    lam: the strength of the penalty.  delta: the lead that the true class should have.
    Returns: one number.
    """
    ### BEGIN SOLUTION
    rows = np.arange(len(y))
    scores = X @ W.T
    shortfalls = np.maximum(0, scores - scores[rows, y][:, None] + delta)
    shortfalls[rows, y] = 0
    return np.sum(shortfalls) / len(y) + lam / 2 * np.sum(W[:, 1:] ** 2)
    ### END SOLUTION

# %%
check(multiclass_hinge_loss)

# %% [markdown]
# Keep the rivals of the example at 3.5 and 1.4, and vary the score of the true class. Softmax's
# cross-entropy for the same scores is drawn beside your loss.

# %% tags=["demo"]
def example_loss(true_score: float) -> float:
    only_biases = np.array([[true_score, 0], [3.5, 0], [1.4, 0]])
    return multiclass_hinge_loss(only_biases, np.array([[1.0, 0]]), np.array([0]), 0.0, 1.0)


if ready(multiclass_hinge_loss):
    print(f"The worked example: {example_loss(2.0):.1f}")
    lesson.plot_rivals(plots.panels(), example_loss, rivals=(3.5, 1.4))

# %% [markdown]
# There is a corner at 2.4 and another at 4.5, where each rival in turn falls $\Delta$ behind. The slope
# is $-2$, then $-1$, then $0$: *minus the number of rivals that are still too close*. Beyond 4.5 the
# hinge is satisfied, while softmax always wants a little more.
#
# That observation is most of the gradient. Call a rival **active** if its shortfall is positive. Each
# active rival adds $s_{ik} - s_{i y_i} + \Delta$ to $L_i$, which has slope $+1$ in the rival's score and
# $-1$ in the true score. Collect the slopes in an $(m, K)$ table $G$:
#
# $$G_{ik} = \frac{\partial L_i}{\partial s_{ik}} = \begin{cases}
# 1 & \text{if } k \text{ is an active rival}, \\
# 0 & \text{if } k \text{ is any other rival}, \\
# -(\text{the number of active rivals}) & \text{if } k = y_i. \end{cases}$$
#
# The row of our example is $(-2, 1, 1)$. One link of the chain is left for you: which scores does the
# weight $W_{kj}$ move, and at what rate? Then remember the mean and the penalty.
#
# ### Exercise: `multiclass_hinge_gradient`
#
# Loops earn full marks, but **this one needs vectorising** before section 9, which feeds it over a
# million images.

# %%
def multiclass_hinge_gradient(W: np.ndarray, X: np.ndarray, y: np.ndarray, lam: float, delta: float) -> np.ndarray:
    """A subgradient of multiclass_hinge_loss with respect to W.

    W: (K, n), biases in column 0, to be left unchanged.  X: (m, n), with its column of ones.
    y: (m,), integers from 0 to K - 1. A class may be absent.  lam, delta: as for the loss.
    Returns: (K, n).
    """
    ### BEGIN SOLUTION
    rows = np.arange(len(y))
    scores = X @ W.T
    G = (scores - scores[rows, y][:, None] + delta > 0).astype(float)
    G[rows, y] = 0
    G[rows, y] = -G.sum(axis=1)
    gradient = G.T @ X / len(y)
    gradient[:, 1:] += lam * W[:, 1:]
    return gradient
    ### END SOLUTION

# %%
check(multiclass_hinge_gradient)

# %% [markdown]
# Now all three wines can be told apart by one model.
#
# **Predict.** Training starts at $W = 0$, with $K = 3$ and $\Delta = 1$. What is the loss there?
#
# - [ ] 0 :: A tie is not enough. The true class must lead.
# - [x] 2 :: There are two rivals, and each costs $\Delta$.
# - [ ] 3 :: The true class is not its own rival.

# %% tags=["demo"]
if ready(multiclass_hinge_loss, multiclass_hinge_gradient, subgradient_descent):
    measured, variety = lesson.all_wines()
    wine_problem = (add_ones(measured), variety, 0.01, 1.0)  # X, y, lam and delta
    W_wines = subgradient_descent(
        lambda theta: multiclass_hinge_gradient(theta, *wine_problem),
        np.zeros((3, 3)),
        1 / np.sqrt(np.arange(1, 501)),
    )
    print(f"loss before: {multiclass_hinge_loss(np.zeros((3, 3)), *wine_problem):.3f}")
    print(f"loss after:  {multiclass_hinge_loss(np.array(W_wines), *wine_problem):.3f}")
    lesson.plot_varieties(plots.panels(figsize=(6.5, 4.6)), W_wines)

# %% [markdown] tags=["reveal"]
# Each of the $K - 1$ rivals falls short by the whole lead, so the loss starts at $(K - 1)\Delta$, here
# 2. That is the sanity check for any multiclass hinge. After training, three straight boundaries meet
# at one point, where all three scores are equal.

# %% [markdown]
# ### Question 3
#
# It seems that there are two numbers to tune, $\lambda$ and $\Delta$. (a) With $\Delta = 0$, find a $W$
# that minimises $J$ on any data. Is it of any use? (b) Replace $W$ by $2W$ and $\Delta$ by $2\Delta$. What
# happens to each of the two terms of $J$? Use that to explain why we can fix $\Delta = 1$ and tune only
# $\lambda$.

# %% [markdown] question="why_delta_is_one" points=2
# (a) $W = 0$. All scores tie, so every shortfall is 0, as is the penalty, and $J$ cannot be negative.
# It is useless, since it prefers no class to any other. A positive $\Delta$ forces the scores apart.
#
# (b) Every shortfall doubles, so the data term doubles, while the penalty is multiplied by 4. If we also
# halve $\lambda$, the whole of $J$ just doubles. So if $W$ is best for $(\Delta, \lambda)$, then $2W$ is
# best for $(2\Delta, \lambda/2)$, and it makes the same predictions. Only the product $\lambda\Delta$
# matters, and a search over $\lambda$ alone reaches every classifier.
#
# Marking:
# - 0.5 points: finds that $W = 0$ has zero loss when $\Delta = 0$.
# - 0.5 points: says why $W = 0$ is useless as a classifier.
# - 0.5 points: finds that the data term doubles while the penalty is multiplied by 4.
# - 0.5 points: concludes that a change of $\lambda$ can undo a change of $\Delta$.

# %% tags=["demo"]
review("why_delta_is_one")

# %% [markdown]
# ## 9. Hinge against softmax, on photographs (optional)
#
# The two losses train the same kind of model: one template for each class. Does it matter which we use?
#
# For a fair contest both get the same features, the same training images and the same three values of
# $\lambda$, and each chooses its $\lambda$ on the same validation set. To keep it quick, we shrink the
# CIFAR-10 photographs to 16 × 16 pixels, which costs a linear model hardly any accuracy. The pixels are
# scaled to $[0, 1]$, and the mean training image is subtracted.

# %% tags=["demo"]
X_train, y_train, X_valid, y_valid, X_test, y_test = lesson.image_sets(images)
print(f"{images.name}: {len(y_train)} to train on, {len(y_valid)} to validate, {len(y_test)} to test")
print(f"{X_train.shape[1] - 1} features and a column of ones")
image_plots.samples(images, per_class=2)

# %% [markdown]
# Your `subgradient_descent` needs no change to become stochastic. We hand it a `gradient` that looks at
# 200 images, drawn afresh at every call. The batches make the path jitter, just as corners do, and the
# averaging smooths that out too, so well that a constant step size will do.
#
# Softmax comes from scikit-learn, as `LogisticRegression` with $C = 1/(\lambda m)$. The helper
# `lesson.classifier` wraps your $W$, so that the same code scores both.

# %% tags=["demo"]
@remembered
def train_on_images(lam: float) -> np.ndarray:
    rng = np.random.default_rng(0)

    def noisy_gradient(theta: np.ndarray) -> np.ndarray:
        drawn = rng.integers(len(y_train), size=200)
        return multiclass_hinge_gradient(theta, X_train[drawn], y_train[drawn], lam, 1.0)

    return subgradient_descent(noisy_gradient, np.zeros((10, X_train.shape[1])), np.full(2000, 0.2))


penalties = (0.0001, 0.001, 0.01)
if ready(multiclass_hinge_gradient, subgradient_descent):
    hinge_fits = {lam: train_on_images(lam) for lam in penalties}
    softmax_fits = {lam: lesson.library_softmax(X_train, y_train, lam) for lam in penalties}

    winners = {}
    print(f"{images.name}\n{'validation at lam =':>20}", *(f"{lam:>7g}" for lam in penalties), "    test")
    for name, fitted in (("your hinge", hinge_fits), ("softmax", softmax_fits)):
        validation = [lesson.classifier(W).score(X_valid, y_valid) for W in fitted.values()]
        winners[name] = fitted[penalties[np.argmax(validation)]]
        test = lesson.classifier(winners[name]).score(X_test, y_test)
        print(f"{name:>20}", *(f"{share:7.1%}" for share in validation), f"{test:8.1%}")

    guesses = [lesson.classifier(W).predict(X_test) for W in winners.values()]
    print(f"They give the same answer for {np.mean(guesses[0] == guesses[1]):.0%} of the test images.")
    for name, W in winners.items():
        image_plots.weights(W, images, f"Templates of {name}")

# %% [markdown]
# On CIFAR-10 your SVM gets about 40% of the test images right, and softmax about 41%. Do not read much
# into one point: the optimisers differ. The two give the same answer for about four images in five,
# and their templates show the same things, such as a green blob for the frog. What holds both back is
# the model, one template for each class, and no choice of loss can mend that.
#
# So choose by what you need. Softmax gives probabilities. The hinge gives only scores, but its solution
# rests on the support vectors alone, and assignment 5 uses that to escape from straight boundaries.

# %% [markdown]
# ## 10. A problem of your own
#
# A merchant minds missing a Barolo (the class $+1$) more than mistaking a Grignolino for one, so the two classes need
# different prices of slack. She would also like a hinge with its corner rounded off, so that the loss
# has a true gradient everywhere.
#
# Type a **key** between quotes: your student number in a class, or any word if you study alone. It
# picks your loss, which the check then shows. Keep the same key when you hand in.

# %%
### BEGIN SOLUTION
key_4 = "worked example"
### END SOLUTION

# %%
check("key_4")

# %% [markdown]
# ### Exercise: `my_hinge_gradient`
#
# Derive $\nabla J$ on paper, and then write it. Measuring it by finite differences earns nothing.

# %%
def my_hinge_gradient(theta: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The gradient of your own loss with respect to theta = (b, w).

    theta: (n,), bias first, to be left unchanged.  X: (m, n), with its column of ones.
    y: (m,), each -1 or +1.
    Returns: (n,).
    """
    ### BEGIN SOLUTION
    u = np.maximum(0, 1.25 - y * (X @ theta))
    slopes = u / np.sqrt(u**2 + 0.6**2)  # h'(u) for this key, which is 0 for a safe sample
    prices = np.where(y == 1, 3, 0.5)
    return np.append(0, theta[1:]) - X.T @ (prices * slopes * y)
    ### END SOLUTION

# %%
check(my_hinge_gradient)

# %% tags=["demo"]
if ready(hinge_gradient, subgradient_descent, my_hinge_gradient):
    own_problem = add_ones(X_mixed), y_mixed
    steps = 0.05 / np.sqrt(np.arange(1, 2001))
    mine = subgradient_descent(lambda theta: my_hinge_gradient(theta, *own_problem), np.zeros(3), steps)
    w, b = wine_svm(1)
    for ax, name, theta in zip(plots.panels(2), ("The hinge, C = 1", "Your loss"), (np.append(b, w), mine)):
        lesson.plot_mistakes(ax, theta, X_mixed, y_mixed, name)
        print(f"{name:17} your J = {own_loss('key_4')(theta, *own_problem):.2f}")

# %% [markdown]
# Your line has moved into the Grignolinos. It misses fewer Barolos, and pays with more false ones. By
# your own $J$, that is the better bargain.
#
# ## Recap
#
# - The signed distance to a hyperplane is the score divided by $\lVert w \rVert$. In canonical form the
#   margin is $2 / \lVert w \rVert$ wide, so short weights mean a wide margin.
# - Slack measures how far a sample falls short of its edge: 0 if it is safe, up to 1 inside the band on
#   its own side, and above 1 if it is misclassified.
# - The soft-margin SVM minimises $\frac12 \lVert w \rVert^2 + C \sum_i \xi_i$: the hinge loss with an L2
#   penalty. A large $C$ narrows the margin and can overfit. Choose it by validation.
# - At corners, follow a subgradient, shrink the steps and average. Only the support vectors shape the
#   result.
# - The multiclass hinge asks the true class to lead every rival by $\Delta$. On pixels it does about as
#   well as softmax.
#
# ## Quiz
#
# You measure every feature in units ten times smaller, and train a hard-margin SVM again. What is the new $w$?
#
# - [ ] The same :: The samples are now ten times as far apart, and so are the band's edges.
# - [ ] Ten times as long :: The support vectors must still score $\pm 1$.
# - [x] A tenth as long :: The margin is ten times as wide, and no score changes.

# %% [markdown]
# From assignment 1: on separable data, what does the log loss with no penalty do to the weights?
#
# - [x] It makes them grow without end :: Longer weights always lower it a little more.
# - [ ] It fixes them once no sample is misclassified :: Is its slope zero for a correct sample?
# - [ ] It shrinks them to 0 :: Then every probability would be one half.

# %% [markdown]
# From assignment 3: you add 5 to every class's score. Which loss changes?
#
# - [ ] The cross-entropy :: The factor $e^5$ cancels in the softmax.
# - [x] Neither :: Both depend only on differences between scores.
# - [ ] The multiclass hinge :: Try it on one rival's shortfall.

# %% [markdown]
# ## Further reading
#
# - Cortes and Vapnik, "Support-vector networks" (1995): the paper that introduced the soft-margin SVM.
# - Hastie, Tibshirani and Friedman, *The Elements of Statistical Learning* (2009), chapter 12: the hinge
#   beside other losses.
# - Shalev-Shwartz and Ben-David, *Understanding Machine Learning* (2014), chapters 14 and 15: why averaged
#   subgradient descent converges.
#
# *The wines were analysed by Forina and colleagues in Genoa. The tumour data are the Wisconsin Diagnostic
# Breast Cancer set of Wolberg, Street and Mangasarian. CIFAR-10 was collected by Krizhevsky, Nair and
# Hinton, and the digits that stand in for it by Alpaydin and Kaynak.*
