# %% [markdown]
# # 5. The dual, kernels and your own SVM solver
#
# An airplane and a ship are often both grey things on a blue background, and a linear classifier
# easily takes one for the other. A curved boundary should do better. But an image has 3,072 pixel values,
# and their products two at a time would already make 4.7 million features.
# **Can we train a classifier on infinitely many features, without computing a single one of them?**
#
# We can, and you will write every part of it, the solver included. By the end you will be able to
#
# - use Lagrange multipliers to turn a constrained problem into its dual,
# - derive the dual of the support vector machine (SVM), solve it, and prove that you have,
# - replace dot products by a kernel, and tell a kernel from an impostor,
# - write SMO, the algorithm inside the standard SVM library, and match that library on real images.
#
# Allow four hours, best taken in two sittings with a break after section 5. You need the margin, the
# slack and $C$ from assignment 4. Nothing is assumed about constrained optimisation.
#
# <!-- points -->
#
# As before, `check(name)` tests an answer and `hint(name)` helps. Loops pass the checks, but the
# pictures call your functions thousands of times, so this time it pays to use matrix products.

# %%
import time
from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize

from lecture_lib import check, hint, plots, ready, slider
from lecture_lib.images import load_images
from lecture_lib.lessons import kernel_svm as lesson

# %% tags=["demo"]
images = load_images()
photos = lesson.TwoClasses(images)
photos.show(range(20), "The two classes that we want to tell apart")

# %% [markdown]
# ## 1. Lagrange multipliers: a fine in place of a wall
#
# The SVM minimises a cost subject to constraints. Begin with the smallest such problem, in one
# number $w$, with a wall at a given position $a$:
#
# $$\text{minimise } P(w) = \tfrac12 w^2 \quad \text{subject to } w - a \ge 0.$$
#
# You can see the answer: $w = a$ if the wall is to the right of 0, and $w = 0$ if not. We want a
# method that still works when we cannot see it. Setting $P'(w) = 0$ is no use, since at a wall the
# slope need not be 0.
#
# So take the wall away and charge a fine. Each unit of trespass costs a price $\alpha \ge 0$, and
# each unit of room to spare earns the same amount back. The total bill is the **Lagrangian**, and
# the price is a **Lagrange multiplier**:
#
# $$L(w, \alpha) = \tfrac12 w^2 - \alpha\,(w - a).$$
#
# With no wall, calculus works again. The slope $w - \alpha$ is 0 at $w = \alpha$. Put that back in,
# and the lowest bill at each price is
#
# $$D(\alpha) = \min_w L(w, \alpha) = a\alpha - \tfrac12\alpha^2.$$
#
# This is the **dual function**, and the original problem is called the **primal**. Any allowed $w$
# pays no fine, and may get a refund, so for every allowed $w$ and every $\alpha \ge 0$,
#
# $$D(\alpha) \le L(w, \alpha) \le P(w).$$
#
# Every price gives a lower bound on the best cost. The **dual problem** is to find the highest of
# these bounds: maximise $D(\alpha)$ subject to $\alpha \ge 0$.
#
# **Predict.** With the wall at 1.5, which price makes the lowest point of $L$ land exactly on the
# wall? What is the best price when the wall is at $-1$, out of the way?

# %% tags=["demo"]
def draw_fine(left: plots.Axes, right: plots.Axes, wall: float = 1.5, alpha: float = 0.5) -> None:
    lesson.plot_fine(left, right, wall, alpha)


slider(draw_fine, panels=2, wall=[-1.0, -0.5, 0.5, 1.0, 1.5, 2.0], alpha=np.arange(0, 3.1, 0.25))

# %% [markdown]
# At too low a price it pays to trespass, and at too high a price it pays to retreat for the refund.
# At $\alpha = 1.5$ the lowest point of $L$ is on the wall, and $D$ has risen all the way to the best
# cost. The **duality gap** $P - D$ has closed, so solving the dual has solved the primal. With the
# wall at $-1$ the gap closes at $\alpha = 0$: a rule that nobody wants to break needs no fine.
#
# The same recipe works with many variables and many constraints $c_i(w) \ge 0$. Give each
# constraint its own multiplier, and form $L = P(w) - \sum_i \alpha_i c_i(w)$. If $P$ is convex and
# the constraints are linear, as all of ours will be, the gap always closes (a theorem that we take
# on trust). For it to close, both $\le$ signs above must be equalities. That gives the
# **Karush–Kuhn–Tucker (KKT) conditions**, which hold at a solution and nowhere else:
#
# | Condition | Formula | In words |
# |:--|:--|:--|
# | Stationarity | $\nabla_w L = 0$ | $w$ has the lowest bill at these prices |
# | Primal feasibility | $c_i(w) \ge 0$ | no constraint is broken |
# | Dual feasibility | $\alpha_i \ge 0$ | no price is negative |
# | Complementary slackness | $\alpha_i\,c_i(w) = 0$ for each $i$ | only a wall that is touched can have a price |
#
# ## 2. The dual of the SVM
#
# As in assignment 4, there are $m$ samples $x_i$ with $n$ features and labels $y_i = \pm 1$, and
# we now write the score as $f(x) = w^\top x + b$. The **hard-margin** SVM finds the widest margin that
# keeps every sample out:
#
# $$\text{minimise } \tfrac12 \|w\|^2 \quad \text{subject to } y_i(w^\top x_i + b) - 1 \ge 0 \text{ for each } i.$$
#
# Every sample is a wall, so every sample gets a multiplier:
#
# $$L(w, b, \alpha) = \tfrac12\|w\|^2 - \sum_i \alpha_i \big[\,y_i(w^\top x_i + b) - 1\,\big].$$
#
# **Find the lowest bill.** Set the slopes in $w$ and in $b$ to zero:
#
# $$\nabla_w L = 0 \;\Rightarrow\; w = \sum_i \alpha_i y_i x_i, \qquad\qquad
# \frac{\partial L}{\partial b} = 0 \;\Rightarrow\; \sum_i \alpha_i y_i = 0.$$
#
# The first says that the weights are a mixture of the samples. The second is a condition on the
# prices: the two classes must carry the same total. (Otherwise, moving $b$ would send the bill to
# $-\infty$, a useless bound.) We call it the **balance**.
#
# **Put that back in.** Multiply out the bracket, and use both results:
#
# $$L = \tfrac12\|w\|^2 - w^\top \underbrace{\sum_i \alpha_i y_i x_i}_{w}
# - b \underbrace{\sum_i \alpha_i y_i}_{0} + \sum_i \alpha_i = \sum_i \alpha_i - \tfrac12\|w\|^2.$$
#
# Finally, $\|w\|^2 = w^\top w$ is a double sum over the dot products of the samples. Collect these
# in the $m \times m$ **Gram matrix**, $K_{ij} = x_i^\top x_j$. (In this assignment $K$ is always
# this matrix, not a number of classes.) Then
#
# $$D(\alpha) = \sum_i \alpha_i - \frac12 \sum_i \sum_j \alpha_i \alpha_j\, y_i y_j\, K_{ij}.$$
#
# **The soft margin changes one thing.** Give sample $i$ a slack $\xi_i$, and add $C\sum_i \xi_i$ to
# the cost. The constraints become $y_i f(x_i) - 1 + \xi_i \ge 0$, with price $\alpha_i$, and
# $\xi_i \ge 0$, with a new price $\mu_i$. The Lagrangian gains the terms
#
# $$\sum_i (C - \alpha_i - \mu_i)\,\xi_i.$$
#
# Its slope in $\xi_i$ is zero when $\mu_i = C - \alpha_i$, and then these terms vanish, leaving the
# same $D$. All that remains of them is $\mu_i \ge 0$, which means $\alpha_i \le C$. No price can
# exceed $C$, because at that price a sample can buy slack. (This needs the *summed* slack. A cost
# that counted the samples with slack would not be convex, and does not have this dual.)
#
# We have reached the **Wolfe dual** of the SVM. The hard margin is the case $C = \infty$.
#
# $$\boxed{\text{maximise } D(\alpha) \quad \text{subject to } \quad 0 \le \alpha_i \le C
# \quad \text{and} \quad \sum_i \alpha_i y_i = 0}$$
#
# Multipliers that lie in this **box** and keep the balance are called **feasible**. Notice that the
# samples enter only through $K$. In section 6 that will be worth all this work.
#
# ### Exercise: `dual_objective`

# %%
def dual_objective(alpha: np.ndarray, K: np.ndarray, y: np.ndarray) -> float:
    """D(alpha), the quantity to be maximised. alpha need not be feasible.

    alpha: (m,).  K: (m, m), the Gram matrix.  y: (m,), each -1 or +1.
    Returns: one number.
    """
    ### BEGIN SOLUTION
    signed = alpha * y
    return np.sum(alpha) - signed @ K @ signed / 2
    ### END SOLUTION

# %%
check(dual_objective)

# %% [markdown]
# The three points of assignment 4 are few enough to see the whole problem:
# $x_1 = (0, 0)$ in class $-1$, and $x_2 = (2, 2)$ and $x_3 = (3, 3)$ in class $+1$, with a hard
# margin. The balance says $\alpha_1 = \alpha_2 + \alpha_3$,
# so we can draw $D$ over $\alpha_2$ and $\alpha_3$.
#
# **Predict.** Sketch the three points and the widest margin. Which point does not touch it? What
# must its multiplier be?

# %% tags=["demo"]
X_three, y_three = np.array([[0.0, 0], [2, 2], [3, 3]]), np.array([-1, 1, 1])
K_three = X_three @ X_three.T

if ready(dual_objective):
    lesson.plot_three_points(lambda alpha: dual_objective(alpha, K_three, y_three))

# %% [markdown]
# The highest point is on the edge, at $\alpha = (1/4, 1/4, 0)$. The third sample hides behind the
# second, so its wall is never touched and its price is 0. You can confirm the rest by hand: with
# $\alpha_3 = 0$, $D = 2\alpha_2 - 4\alpha_2^2$, which peaks at $\alpha_2 = 1/4$.
#
# To climb $D$ with more samples we need its gradient. In the double sum, $\alpha_i$ appears once in
# each of the two positions. As $K$ is symmetric, the two contributions are equal and cancel the half:
#
# $$\frac{\partial D}{\partial \alpha_i} = 1 - y_i \sum_j \alpha_j y_j K_{ij}.$$
#
# The sum is $w^\top x_i$, the score of sample $i$ without the bias. So, the bias apart, a price
# wants to rise when its sample falls short of the margin.
#
# ### Exercise: `dual_gradient`

# %%
def dual_gradient(alpha: np.ndarray, K: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The gradient of dual_objective with respect to alpha.

    alpha: (m,).  K: (m, m), symmetric.  y: (m,), each -1 or +1.
    Returns: (m,).
    """
    ### BEGIN SOLUTION
    return 1 - y * (K @ (alpha * y))
    ### END SOLUTION

# %%
check(dual_gradient)

# %% [markdown]
# **Predict.** The arrows will show which way is uphill. Would following them lead you to the star?

# %% tags=["demo"]
if ready(dual_objective, dual_gradient):
    lesson.plot_three_points(
        lambda alpha: dual_objective(alpha, K_three, y_three),
        lambda alpha: dual_gradient(alpha, K_three, y_three),
    )
    print("gradient at the star:", np.asarray(dual_gradient(np.array([0.25, 0.25, 0]), K_three, y_three)))

# %% [markdown]
# The arrows lead up to a ridge, and the ridge keeps rising as it leaves the picture, towards a
# negative $\alpha_3$. Even at the star the gradient is not zero. Plain gradient steps would leave
# the box and upset the balance, so we need a solver that knows about constraints.
#
# ## 3. Solving the dual
#
# A quadratic objective with linear constraints is a **quadratic program**. SciPy's `minimize`, from
# assignment 2, can solve a small one with its method `"SLSQP"`. Here it finds the point nearest to
# $(3, 1)$ whose coordinates lie from 0 to 1.5 and add up to 2.

# %% tags=["demo"]
target = np.array([3.0, 1.0])
nearest = minimize(
    lambda u: np.sum((u - target) ** 2),  # the function to MINIMISE
    np.zeros(2),  # where to start
    jac=lambda u: 2 * (u - target),  # its gradient
    bounds=[(0, 1.5), (0, 1.5)],  # (lowest, highest) for each variable
    constraints={"type": "eq", "fun": lambda u: np.sum(u) - 2},  # this function must equal 0
    method="SLSQP",
    options={"ftol": 1e-10, "maxiter": 1000},  # more precise and more patient than the defaults
)
print(nearest.x)

# %% [markdown]
# ### Exercise: `solve_dual`
#
# Hand the boxed problem to `minimize`, with the same method and options. Use your last two
# functions, and remember that the dual is to be *maximised*.

# %%
def solve_dual(K: np.ndarray, y: np.ndarray, C: float) -> np.ndarray:
    """Feasible multipliers that maximise the dual objective. If several do, any will serve.

    K: (m, m).  y: (m,), each -1 or +1, with both present.  C: positive; np.inf for a hard margin.
    Returns: alpha, (m,).
    """
    ### BEGIN SOLUTION
    result = minimize(
        lambda alpha: -dual_objective(alpha, K, y),
        np.zeros(len(y)),
        jac=lambda alpha: -dual_gradient(alpha, K, y),
        bounds=[(0, C)] * len(y),
        constraints={"type": "eq", "fun": lambda alpha: alpha @ y},
        method="SLSQP",
        options={"ftol": 1e-10, "maxiter": 1000},
    )
    return result.x
    ### END SOLUTION

# %%
check(solve_dual)

# %% [markdown]
# These multipliers are the pushes that you met in assignment 4, and the samples with $\alpha_i > 0$ are
# the **support vectors**. We find them for 60 of the tumours of assignment 1, with $C = 1$. Throughout,
# blue circles are class $-1$ (here, benign), orange triangles are class $+1$, and support vectors are
# ringed.
#
# **Predict.** Will they be the most typical tumours of each class, or the most doubtful?

# %% tags=["demo"]
X_tumour, y_tumour = lesson.tumours()
K_tumour = X_tumour @ X_tumour.T

if ready(solve_dual):
    alpha_tumour = np.asarray(solve_dual(K_tumour, y_tumour, 1.0))
    left, right = plots.panels(2)
    lesson.plot_tumours(left, X_tumour, y_tumour, alpha_tumour)
    lesson.plot_multipliers(right, alpha_tumour, y_tumour, 1.0)

# %% [markdown]
# They lie along the frontier between the classes. Most multipliers are not just small but zero: the
# solution is **sparse**. An SVM is defined by its hardest cases, and not by the centres of the classes.
#
# ## 4. From multipliers back to a classifier
#
# Stationarity has already told us the weights: $w = \sum_i \alpha_i y_i x_i$. Only the support
# vectors contribute to the sum.
#
# ### Exercise: `primal_weights`

# %%
def primal_weights(alpha: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The weights w that belong to the multipliers.

    alpha: (m,).  X: (m, n), with no column of ones.  y: (m,), each -1 or +1.
    Returns: (n,).
    """
    ### BEGIN SOLUTION
    return X.T @ (alpha * y)
    ### END SOLUTION

# %%
check(primal_weights)

# %% [markdown]
# **Predict.** Work out $w$ for the three points. What is their primal cost $\frac12\|w\|^2$, and
# where have you seen that number?

# %% tags=["demo"]
if ready(dual_objective, solve_dual, primal_weights):
    alpha_three = np.asarray(solve_dual(K_three, y_three, np.inf))
    w_three = np.asarray(primal_weights(alpha_three, X_three, y_three))
    print("alpha:", np.abs(alpha_three).round(4), "  w:", w_three.round(4))
    print(f"primal cost {w_three @ w_three / 2:.4f}, dual objective {dual_objective(alpha_three, K_three, y_three):.4f}")

# %% [markdown]
# With $w = (1/2, 1/2)$ the cost is $1/4$, the height of the star. The gap has closed.
#
# The bias dropped out of the dual, so we must recover it from complementary slackness. Each sample
# has two constraints, and for each of them price times room to spare is zero:
#
# $$\alpha_i\,\big[\,y_i f(x_i) - 1 + \xi_i\,\big] = 0, \qquad\qquad (C - \alpha_i)\,\xi_i = 0.$$
#
# If $\alpha_i < C$, the second forces $\xi_i = 0$, so $y_i f(x_i) \ge 1$. If $\alpha_i > 0$, the
# first forces $y_i f(x_i) = 1 - \xi_i \le 1$. That makes three kinds of sample:
#
# | Multiplier | Condition | Where the sample is |
# |:--|:--|:--|
# | $\alpha_i = 0$ | $y_i f(x_i) \ge 1$ | safely outside the margin, or on its edge |
# | $0 < \alpha_i < C$, a **free** support vector | $y_i f(x_i) = 1$ | exactly on the edge |
# | $\alpha_i = C$ | $y_i f(x_i) \le 1$ | inside the margin or misclassified, or on the edge |
#
# So a sample with slack must have $\alpha_i = C$, though one with $\alpha_i = C$ need not have
# slack. Only with a hard margin are all the support vectors sure to lie on the edge.
#
# Now ask each sample which bias would put it exactly on the edge. Since $y_i = \pm 1$,
# $y_i f(x_i) = 1$ means $f(x_i) = y_i$, so its **request** is
#
# $$r_i = y_i - \sum_j \alpha_j y_j K_{ij} = y_i\,\frac{\partial D}{\partial \alpha_i}.$$
#
# **If there are free support vectors,** each is on the edge, so $b = r_i$ for all of them. Take
# the mean of their requests, which evens out the solver's small errors.
#
# **If there are none,** as can happen when $C$ is small, use the inequalities. Because
# $y_i f(x_i) - 1 = y_i\,(b - r_i)$, each of them bounds $b$ from one side:
#
# | | $y_i = +1$ | $y_i = -1$ |
# |:--|:--|:--|
# | $\alpha_i < C$ | a **floor**: $b \ge r_i$ | a **ceiling**: $b \le r_i$ |
# | $\alpha_i > 0$ | a **ceiling**: $b \le r_i$ | a **floor**: $b \ge r_i$ |
#
# Every $b$ from the highest floor to the lowest ceiling is optimal, and the midpoint is the usual
# choice. (A free vector is in both rows, a floor and a ceiling at once. That is how it pins $b$.)
#
# ### Exercise: `svm_bias`
#
# A solver may return $10^{-15}$ where it means 0. So from here on, **a multiplier within $10^{-6}$
# of 0 or of $C$ counts as being there.**

# %%
def svm_bias(alpha: np.ndarray, K: np.ndarray, y: np.ndarray, C: float) -> float:
    """An optimal bias: the mean request of the free support vectors, or, if there are none,
    any number from the highest floor to the lowest ceiling.

    alpha: (m,), a solution of the dual; within 1e-6 of 0 or C counts as 0 or C.
    K: (m, m).  y: (m,), each -1 or +1.  C: positive, or np.inf.
    Returns: one number.
    """
    ### BEGIN SOLUTION
    r = y - K @ (alpha * y)
    above_zero, below_C = alpha > 1e-6, alpha < C - 1e-6
    free = above_zero & below_C
    if free.any():
        return np.mean(r[free])
    floors = np.where(y == 1, below_C, above_zero)
    return (r[floors].max() + r[~floors].min()) / 2
    ### END SOLUTION

# %%
check(svm_bias)

# %% [markdown]
# On the left are the tumours' requests. On the right is assignment 4's problem with one feature:
# $x = 0$ in class $-1$, and $x = 1$ and $x = 3$ in class $+1$, with $C = 0.1$. Its solution is
# $\alpha = (0.1, 0.1, 0)$, so $w = 0.1$ and no vector is free. We plot its primal cost for every $b$.
#
# **Predict.** Work out the three requests of the small problem. Which are floors, and which biases
# are optimal?

# %% tags=["demo"]
if ready(dual_gradient, solve_dual, svm_bias):
    left, right = plots.panels(2)
    b_tumour = svm_bias(alpha_tumour, K_tumour, y_tumour, 1.0)
    lesson.plot_requests(left, alpha_tumour, y_tumour * dual_gradient(alpha_tumour, K_tumour, y_tumour), y_tumour)
    left.axhline(b_tumour, color=plots.RED)
    left.set_title(f"Tumours: your b is {b_tumour:.3f}")

    x_line = np.array([0.0, 1, 3])
    K_line = np.outer(x_line, x_line)
    b_line = svm_bias(np.asarray(solve_dual(K_line, y_three, 0.1)), K_line, y_three, 0.1)
    biases = np.linspace(0.3, 1.3, 21)
    right.plot(biases, [0.1**2 / 2 + 0.1 * lesson.total_slack(y_three, 0.1 * x_line + b) for b in biases])
    right.axvline(b_line, color=plots.RED)
    right.set(xlabel="bias b", ylabel="primal cost", title=f"No free vector: your b is {b_line:.3f}")

    print(f"the three points of section 2: b = {svm_bias(np.array([0.25, 0.25, 0]), K_three, y_three, np.inf):.3f}")

# %% [markdown]
# The free tumours, between the two ends, all request the same bias. The requests at $\alpha = C$ are
# scattered, which is why they must stay out of the mean. In the small problem the floors are $-1$ and
# $0.7$ and the ceiling is $0.9$, and the cost is indeed flat from 0.7 to 0.9. An SVM's $w$ is always
# unique, but its $b$ may not be.
#
# For the three points of section 2, $b = -1$. With a hard margin you can read that off the picture:
# the boundary passes halfway between any two support vectors $x_+$ and $x_-$ of opposite classes, so
# $b = -\frac12 w^\top(x_+ + x_-)$. With a soft margin this shortcut is safe only if both are free.
#
# To classify a new sample $x$, we do not even need $w$. Put its formula into the score:
#
# $$f(x) = \sum_i \alpha_i y_i\,(x_i^\top x) + b.$$
#
# The new sample is compared with each support vector by a dot product. The results are weighted by
# $\alpha_i y_i$ and added up, and the sign of the total is the class.
#
# ### Exercise: `decision_function`

# %%
def decision_function(alpha: np.ndarray, b: float, K_new: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The score f(x) of each new sample (not its sign).

    alpha, y: (m,), of the training samples.  b: a number.
    K_new: (new, m); K_new[k, i] is the dot product of new sample k with training sample i.
    Returns: (new,).
    """
    ### BEGIN SOLUTION
    return K_new @ (alpha * y) + b
    ### END SOLUTION

# %%
check(decision_function)

# %% [markdown]
# That completes an SVM. The function `train` below joins your pieces, and we use it from now on.
# Its argument `kernel(A, B)` returns the dot products of the rows of `A` with the rows of `B`.
#
# **Predict.** A smaller $C$ makes slack cheaper and the margin wider. Does that mean more support
# vectors or fewer?

# %% tags=["demo"]
def train(kernel: Callable, X: np.ndarray, y: np.ndarray, C: float) -> tuple[np.ndarray, Callable]:
    """The multipliers, and a function that scores new samples."""
    K = np.asarray(kernel(X, X))
    alpha = np.asarray(solve_dual(K, y, C))
    b = svm_bias(alpha, K, y, C)
    return alpha, lambda new: np.asarray(decision_function(alpha, b, np.asarray(kernel(new, X)), y))


def linear(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    return A @ B.T


def draw_tumours(left: plots.Axes, right: plots.Axes, C: float = 1) -> None:
    alpha, scores = tumour_fits[C]
    lesson.plot_tumours(left, X_tumour, y_tumour, alpha, scores)
    lesson.plot_multipliers(right, alpha, y_tumour, C)


if ready(solve_dual, svm_bias, decision_function):
    tumour_fits = {C: train(linear, X_tumour, y_tumour, C) for C in (0.03, 0.1, 0.3, 1, 3, 10, 30)}
    slider(draw_tumours, panels=2, C=tumour_fits)

# %% [markdown]
# More. Every sample inside the dashed margin is a support vector at $C$, so a wide margin collects
# many. The free ones, never more than a few here, sit exactly on the dashed lines.
#
# ### Question 1
#
# You train an SVM on 1,000 samples and get 40 support vectors, some of them free. (a) You delete a
# sample with $\alpha_i = 0$ and train again. Use the KKT conditions to show that the old classifier
# is still optimal. (b) You now leave out each of the 1,000 samples in turn, train on the other 999,
# and test on the one left out. At most how many of these 1,000 tests can fail, and why?

# %% [markdown] question="leave_one_out" points=2
# (a) Keep the other multipliers and $b$. The deleted sample added nothing to $w$ or to the balance,
# so the multipliers are still feasible and no score changes. Every remaining sample still meets its
# condition, and the KKT conditions hold only at a solution.
#
# (b) At most 40. Leaving out any of the 960 samples with $\alpha_i = 0$ gives the same classifier,
# and such a sample has $y_i f(x_i) \ge 1$, so it is classified correctly. Only the support vectors
# can fail, so this estimate of the error rate is at most 4%.
#
# Marking:
# - 1 point: shows that the same multipliers still satisfy the KKT conditions.
# - 0.5 points: gives at most 40, as leaving out any other sample changes nothing.
# - 0.5 points: adds that a sample with $\alpha_i = 0$ is classified correctly.
#
# Saying just "only support vectors matter" does not meet the first criterion.

# %% [markdown]
# ## 5. How do you know that it is solved?
#
# Solvers stop early, and code has bugs. But the table of three kinds of sample is a test that
# needs no trust: feasible multipliers and a bias are optimal exactly when every sample obeys its row.
# Measure by how much each one fails to:
#
# $$v_i = \begin{cases}
# \max\big(0,\; 1 - y_i f(x_i)\big) & \text{if } \alpha_i = 0, \\
# \big|\,1 - y_i f(x_i)\,\big| & \text{if } 0 < \alpha_i < C, \\
# \max\big(0,\; y_i f(x_i) - 1\big) & \text{if } \alpha_i = C.
# \end{cases}$$
#
# The **KKT violation** is the largest $v_i$. It is 0 at a solution and positive anywhere else.
#
# ### Exercise: `kkt_violation`

# %%
def kkt_violation(alpha: np.ndarray, b: float, K: np.ndarray, y: np.ndarray, C: float) -> float:
    """The largest v_i over the training samples.

    alpha: (m,), feasible (you need not test that); within 1e-6 of 0 or C counts as 0 or C.
    b: a number.  K: (m, m).  y: (m,), each -1 or +1.  C: positive, or np.inf.
    Returns: one number, 0 or more.
    """
    ### BEGIN SOLUTION
    shortfall = 1 - y * decision_function(alpha, b, K, y)
    too_near = np.where(alpha < C - 1e-6, shortfall, 0)
    too_far = np.where(alpha > 1e-6, -shortfall, 0)
    return np.max(np.maximum(too_near, too_far))
    ### END SOLUTION

# %%
check(kkt_violation)

# %% [markdown]
# There is a second test, the duality gap. The best possible cost lies between the dual objective
# $D$ and the primal cost $P = \frac12\|w\|^2 + C\sum_i \xi_i$. So $P - D$ is the most that any further
# work could gain. We apply both tests to your solution, and to a spoilt one with every multiplier
# halved, which is still feasible.
#
# **Predict.** Plot each $\alpha_i$ against $y_i f(x_i)$. What shape must the points of a solution form?

# %% tags=["demo"]
def primal_cost(alpha: np.ndarray, b: float, K: np.ndarray, y: np.ndarray, C: float) -> float:
    half_square = np.sum(alpha) - dual_objective(alpha, K, y)  # since D = sum(alpha) - |w|^2 / 2
    return half_square + C * lesson.total_slack(y, decision_function(alpha, b, K, y))


if ready(dual_objective, solve_dual, svm_bias, decision_function, kkt_violation):
    b = svm_bias(alpha_tumour, K_tumour, y_tumour, 1.0)
    for ax, name, alpha in zip(plots.panels(2), ("Yours", "Halved"), (alpha_tumour, alpha_tumour / 2)):
        violation = kkt_violation(alpha, b, K_tumour, y_tumour, 1.0)
        scores = decision_function(alpha, b, K_tumour, y_tumour)
        lesson.plot_conditions(ax, alpha, scores, y_tumour, 1.0, f"{name}: KKT violation {violation:.3f}")
        P, D = primal_cost(alpha, b, K_tumour, y_tumour, 1.0), dual_objective(alpha, K_tumour, y_tumour)
        print(f"{name:7} P = {P:7.3f}   D = {D:7.3f}   gap = {abs(P - D):.3f}")

# %% [markdown]
# A solution lies on a step: at $C$ to the left of 1, at 0 to the right, and anywhere in between at
# exactly 1. Each $v_i$ is a point's horizontal distance from that step. Your solution passes both
# tests and the spoilt one fails both. You have proved an answer optimal with nothing to compare it to.
#
# ## 6. More dimensions
#
# So far the dual has only given us the straight boundaries of assignment 4 again. No straight line
# can separate a class from another that surrounds it. As in assignment 2, we can pass the samples
# through a **feature map** $\phi$ first: the more dimensions they have, the likelier it is that a
# flat boundary separates them. For a sample with the two features $x_1$ and $x_2$, try
#
# $$\phi(x) = \big(x_1^2,\;\; \sqrt2\,x_1 x_2,\;\; x_2^2\big).$$
#
# The odd-looking $\sqrt2$ will earn its place in a moment.
#
# ### Exercise: `quadratic_feature_map`

# %%
def quadratic_feature_map(X: np.ndarray) -> np.ndarray:
    """phi of each sample.

    X: (m, 2).
    Returns: (m, 3), a row for each sample. The three columns may be in any order.
    """
    ### BEGIN SOLUTION
    x1, x2 = X.T
    return np.column_stack([x1**2, np.sqrt(2) * x1 * x2, x2**2])
    ### END SOLUTION

# %%
check(quadratic_feature_map)

# %% [markdown]
# We train your *linear* SVM on the three new features.
#
# **Predict.** Its boundary is a plane, $w^\top\phi(x) + b = 0$. Write that out in $x_1$ and $x_2$.
# What kind of curve is it?

# %% tags=["demo"]
X_ring, y_ring = lesson.ring()

if ready(solve_dual, primal_weights, svm_bias, decision_function, quadratic_feature_map):
    lifted = np.asarray(quadratic_feature_map(X_ring))
    alpha, scores = train(linear, lifted, y_ring, 100.0)
    w, b = np.asarray(primal_weights(alpha, lifted, y_ring)), svm_bias(alpha, linear(lifted, lifted), y_ring, 100.0)
    ax = lesson.plot_lifted(y_ring, lifted, w, b)
    lesson.plot_machine(ax, X_ring, y_ring, alpha, lambda P: scores(np.asarray(quadratic_feature_map(P))), "In two dimensions")

# %% [markdown]
# The plane in three dimensions is an ellipse in two. But not every ellipse can be had this way.
# Since $\phi(-x) = \phi(x)$, opposite points always get the same score, so the curve is always
# centred on the origin. We will mend that shortly.
#
# Now for the $\sqrt2$. The dual needs only dot products, so take the dot product of two mapped
# samples $x$ and $z$ (from here on, $z$ is a second sample, not a score):
#
# $$\phi(x)^\top\phi(z) = x_1^2 z_1^2 + 2\,x_1 x_2 z_1 z_2 + x_2^2 z_2^2 = (x_1 z_1 + x_2 z_2)^2 = (x^\top z)^2.$$
#
# **We can get the dot product in the larger space without going there.** Take the ordinary dot
# product, and square it. For two images that is about 3,000 multiplications in place of 4.7 million.
#
# ## 7. Kernels
#
# A **kernel** is a function $k(x, z)$ that equals $\phi(x)^\top\phi(z)$ for some feature map $\phi$.
# Training and predicting use the samples only through dot products, so we can put $k$ in their
# place, which is known as the **kernel trick**:
#
# $$K_{ij} = k(x_i, x_j), \qquad\qquad f(x) = \sum_i \alpha_i y_i\,k(x_i, x) + b.$$
#
# Not one line of your SVM changes. We give up only `primal_weights`, since $w$ lives in the larger
# space. The dual has $m$ unknowns however many features there are.
#
# The plain dot product is the **linear kernel**. For any matrix $A$, $k(x, z) = x^\top A^\top A z$ is
# a kernel too, with $\phi(x) = Ax$. It stretches and turns the space, but leaves boundaries flat. To
# bend them, use the **polynomial kernel** of degree $d$, with a constant $c \ge 0$:
#
# $$k(x, z) = (x^\top z + c)^d.$$
#
# With $c > 0$, multiplying out gives every monomial of degree up to $d$. For example,
# $(x^\top z + 1)^2 = 1 + 2\,x^\top z + (x^\top z)^2$, which in two dimensions belongs to the map
#
# $$\phi(x) = \big(1,\;\; \sqrt2\,x_1,\;\; \sqrt2\,x_2,\;\; x_1^2,\;\; \sqrt2\,x_1 x_2,\;\; x_2^2\big).$$
#
# ### Exercise: `polynomial_kernel`

# %%
def polynomial_kernel(X: np.ndarray, Z: np.ndarray, degree: int, c: float) -> np.ndarray:
    """The polynomial kernel of every row of X with every row of Z.

    X: (len(X), n).  Z: (len(Z), n).  degree: 1 or more.  c: 0 or more.
    Returns: (len(X), len(Z)).
    """
    ### BEGIN SOLUTION
    return (X @ Z.T + c) ** degree
    ### END SOLUTION

# %%
check(polynomial_kernel)

# %% [markdown]
# First we hold your kernel against the two maps. Then we move the ring away from the origin.
#
# **Predict.** Which of $c = 0$ and $c = 1$ can follow it?

# %% tags=["demo"]
if ready(solve_dual, svm_bias, decision_function, quadratic_feature_map, polynomial_kernel):
    three = np.asarray(quadratic_feature_map(X_ring))
    six = np.column_stack([np.ones(len(X_ring)), np.sqrt(2) * X_ring, three])
    X_moved = X_ring + np.array([0.8, 0.3])
    for ax, c, features in zip(plots.panels(2), (0, 1), (three, six)):
        agree = np.allclose(polynomial_kernel(X_ring, X_ring, 2, c), linear(features, features))
        print(f"c = {c}: equals the dot products of the {features.shape[1]} features: {agree}")
        alpha, scores = train(lambda A, B, c=c: polynomial_kernel(A, B, 2, c), X_moved, y_ring, 10.0)
        lesson.plot_machine(ax, X_moved, y_ring, alpha, scores, f"Degree 2, c = {c}")

# %% [markdown]
# The features $x_1$ and $x_2$, which come with $c = 1$, let the centre move. Higher degrees cost no
# more to compute, so try a harder shape: two noisy half moons. They are made up, so we can draw 1,000
# fresh samples to test on.
#
# **Predict.** Degree 8 has 45 features for 60 samples. Will it beat the linear kernel on the
# training samples? On the fresh ones?

# %% tags=["demo"]
X_moon, y_moon = lesson.moons()
X_fresh, y_fresh = lesson.moons(1000, seed=1)


def accuracies(scores: Callable) -> str:
    seen, fresh = np.mean(np.sign(scores(X_moon)) == y_moon), np.mean(np.sign(scores(X_fresh)) == y_fresh)
    return f"training {seen:.0%}, fresh {fresh:.0%}"


if ready(solve_dual, svm_bias, decision_function, polynomial_kernel):
    for ax, degree in zip(plots.panels(3), (1, 3, 8)):
        alpha, scores = train(lambda A, B, d=degree: polynomial_kernel(A, B, d, 1), X_moon, y_moon, 10.0)
        lesson.plot_machine(ax, X_moon, y_moon, alpha, scores)
        ax.set_title(f"Degree {degree}: {accuracies(scores)}")

# %% [markdown]
# Degree 1, the linear kernel, is too stiff. Degree 8 gets every training sample right by threading a
# thin margin between them, and does no better than degree 3 on fresh ones. A kernel makes a rich model
# cheap. It does not make it immune to overfitting.
#
# The most widely used kernel is the **radial basis function (RBF)** kernel, with a width $\sigma$:
#
# $$k(x, z) = \exp\!\Big(-\frac{\|x - z\|^2}{\sigma^2}\Big).$$
#
# It is 1 when $x = z$ and fades with distance, so $f$ is a sum of bumps, one on each support vector.
# (Some books write $2\sigma^2$. scikit-learn writes $\exp(-\gamma\|x - z\|^2)$, so its `gamma` is our
# $1/\sigma^2$.)
#
# What is its feature map? Take one feature and $\sigma = 1$, and use the series for the exponential:
#
# $$e^{-(x - z)^2} = e^{-x^2} e^{-z^2} e^{2xz} = \sum_{p=0}^{\infty} \phi_p(x)\,\phi_p(z),
# \qquad \phi_p(x) = \sqrt{\frac{2^p}{p!}}\; x^p\, e^{-x^2}.$$
#
# There is a feature for every power $p$. One call to `exp` takes a dot product in **infinitely many
# dimensions**.
#
# ### Exercise: `rbf_kernel`
#
# This one needs vectorising: in section 10 it meets ten million pairs of images. The identity
# $\|x - z\|^2 = \|x\|^2 + \|z\|^2 - 2\,x^\top z$ lets one matrix product do the heavy work.

# %%
def rbf_kernel(X: np.ndarray, Z: np.ndarray, sigma: float) -> np.ndarray:
    """exp(-||x - z||^2 / sigma^2) for every row x of X and every row z of Z.

    X: (len(X), n).  Z: (len(Z), n), floats.  sigma: positive.
    Returns: (len(X), len(Z)).
    """
    ### BEGIN SOLUTION
    squared = np.sum(X**2, axis=1)[:, None] + np.sum(Z**2, axis=1) - 2 * X @ Z.T
    return np.exp(-squared / sigma**2)
    ### END SOLUTION

# %%
check(rbf_kernel)

# %% [markdown]
# On the right is the Gram matrix, with the samples sorted by class. It is all that the solver sees.
#
# **Predict.** What will the boundary look like when the bumps are much narrower than the gaps between
# the samples? When they are wider than the whole picture?

# %% tags=["demo"]
def draw_moons(left: plots.Axes, right: plots.Axes, sigma: float = 0.5, C: float = 10) -> None:
    alpha, scores = moon_fits[sigma, C]
    lesson.plot_machine(left, X_moon, y_moon, alpha, scores, accuracies(scores).capitalize())
    by_class = X_moon[np.lexsort((X_moon[:, 0], y_moon))]
    right.imshow(rbf_kernel(by_class, by_class, sigma), cmap="Blues", vmin=0, vmax=1)
    right.set(xlabel="sample j", ylabel="sample i", title="K: white is 0, dark is 1")


if ready(solve_dual, svm_bias, decision_function, rbf_kernel):
    sigmas, costs = (0.05, 0.1, 0.25, 0.5, 1, 2, 4), (1, 10, 100)
    moon_fits = {
        (sigma, C): train(lambda A, B, s=sigma: rbf_kernel(A, B, s), X_moon, y_moon, C)
        for sigma in sigmas
        for C in costs
    }
    slider(draw_moons, panels=2, sigma=sigmas, C=costs)

# %% [markdown]
# Narrow bumps break the boundary into islands. Very wide ones make it almost straight. In between it
# follows the moons, and there a larger $C$ bends it further to win single samples. The two settings
# interact, so they must be chosen together.
#
# ### Question 2
#
# Let $\sigma$ shrink towards 0, with $C = 10$ and $m$ distinct samples, half of them in each class.
# What does $K$ become? Solve the dual for that $K$ by hand, and find $b$. What score does a training
# sample get, what score does a new sample get, and what does that say about judging a kernel by its
# training accuracy?

# %% [markdown] question="narrow_bumps" points=2
# $K$ becomes the identity matrix, so $D = \sum_i (\alpha_i - \alpha_i^2/2)$. Each term is largest at
# $\alpha_i = 1$, which is inside the box, and is balanced since the classes are of equal size. Every
# sample is a free support vector, with the request $y_i - y_i = 0$, so $b = 0$. A training sample
# scores $y_i$, so the training accuracy is 100% whatever the labels are. A new sample has a kernel
# value near 0 with all of them, and its score tends to $b = 0$: it lies deep inside the margin. The
# machine has memorised the training set, and its training accuracy says nothing about new samples.
#
# Marking:
# - 0.5 points: sees that $K$ becomes the identity matrix.
# - 0.5 points: finds that every multiplier is 1, with $b = 0$.
# - 0.5 points: finds scores of $y_i$ on training samples and nearly 0 on new ones.
# - 0.5 points: concludes that perfect training accuracy is no evidence here.

# %% [markdown]
# ## 8. Which functions are kernels?
#
# It is tempting to use any measure of similarity as $k$. But a true kernel has a property that most
# lack. For any numbers $u_1, \dots, u_m$,
#
# $$u^\top K u = \sum_i \sum_j u_i u_j\,\phi(x_i)^\top\phi(x_j) = \Big\|\sum_i u_i\,\phi(x_i)\Big\|^2 \ge 0.$$
#
# A symmetric matrix with $u^\top K u \ge 0$ for every $u$ is called **positive semidefinite**. This is
# what makes $D$ curve downwards, or not at all, in every direction. Without it the dual can have
# false summits, and there is no margin behind it.
#
# **Mercer's theorem** gives the converse: if a symmetric function makes a positive semidefinite $K$
# for *every* set of samples, then it has a feature map, even if nobody can write it down. For a
# continuous $k$ the condition is often written with a function $u$ in place of the vector:
# $\iint k(x, z)\,u(x)\,u(z)\,dx\,dz \ge 0$ whenever $\int u(x)^2\,dx$ is finite.
#
# We cannot try every $u$, and need not. A symmetric matrix has $m$ perpendicular directions along
# which it merely multiplies a vector by a number, and those numbers are its **eigenvalues**. The
# least value of $u^\top K u$ for a $u$ of length 1 is the least eigenvalue. So $K$ is positive
# semidefinite exactly when no eigenvalue is negative.
#
# ### Exercise: `is_valid_gram`
#
# `np.linalg.eigvalsh(K)` returns the eigenvalues. It reads only one triangle of $K$, so test the
# symmetry yourself. Many Gram matrices have eigenvalues of 0, which rounding makes slightly negative,
# by an amount that grows with the entries of $K$.

# %%
def is_valid_gram(K: np.ndarray) -> bool:
    """Whether K is symmetric and positive semidefinite, up to rounding.

    K: (m, m). Overlook asymmetries and negative eigenvalues whose size is at most
    1e-8 times the largest absolute entry of K.
    Returns: True or False.
    """
    ### BEGIN SOLUTION
    rounding = 1e-8 * np.abs(K).max()
    symmetric = np.abs(K - K.T).max() <= rounding
    return bool(symmetric and np.linalg.eigvalsh(K).min() >= -rounding)
    ### END SOLUTION

# %%
check(is_valid_gram)

# %% [markdown]
# Here are three candidates on the moons. The first is $x^\top A^\top A z$, which has many negative
# values. The second is your RBF kernel. The third rounds that to 0 or 1, so it simply says whether
# two samples are near each other, and is never negative.
#
# **Predict.** Which of them are kernels?

# %% tags=["demo"]
if ready(rbf_kernel, is_valid_gram):
    A = np.array([[2.0, 1], [0, 1]])
    K_moon = np.asarray(rbf_kernel(X_moon, X_moon, 0.5))
    candidates = {"Stretched": X_moon @ A.T @ A @ X_moon.T, "RBF": K_moon, "Near or not": K_moon.round()}
    for ax, (name, K) in zip(plots.panels(3), candidates.items()):
        lesson.plot_spectrum(ax, K, f"{name}: {'valid' if is_valid_gram(K) else 'NOT valid'}")

# %% [markdown]
# The signs of the entries tell you nothing. The first matrix is valid, with just two eigenvalues that
# are not 0, one for each feature. The RBF kernel has a long tail of them. The innocent-looking third
# is not a kernel. One failure is enough to prove that, whereas passing on one data set proves nothing
# about the next.
#
# ## 9. A solver of your own: SMO
#
# SLSQP treats all $m$ multipliers together, and its time grows at least like $m^3$. It is of no use
# for thousands of images. **Sequential minimal optimisation (SMO)**, due to John Platt, goes to the
# other extreme: change as few multipliers as possible, by a formula, and do that many times.
#
# One multiplier cannot move alone without upsetting the balance. Two can. Choose samples $i$ and $j$
# and a distance $t \ge 0$, and set
#
# $$\alpha_i \leftarrow \alpha_i + y_i\,t, \qquad\qquad \alpha_j \leftarrow \alpha_j - y_j\,t.$$
#
# Then $\alpha_i y_i$ rises by $t$ and $\alpha_j y_j$ falls by $t$, so the balance is kept.
#
# **How far?** By the chain rule, $D$ starts out with the slope
# $y_i\,\partial D/\partial\alpha_i - y_j\,\partial D/\partial\alpha_j = r_i - r_j$. The requests of
# section 4 are back. Collecting the terms in $t^2$ as well, $D$ changes by exactly
#
# $$(r_i - r_j)\,t - \tfrac12\,\kappa\,t^2, \qquad \text{with the curvature } \kappa = K_{ii} + K_{jj} - 2K_{ij}.$$
#
# If $r_i > r_j$, this parabola rises to its top at $t = (r_i - r_j)/\kappa$. But we must stop sooner
# if either multiplier reaches a side of the box. The room that each has is
#
# $$\text{room}_i = \begin{cases} C - \alpha_i & \text{if } y_i = +1 \\ \alpha_i & \text{if } y_i = -1 \end{cases}
# \qquad\qquad
# \text{room}_j = \begin{cases} \alpha_j & \text{if } y_j = +1 \\ C - \alpha_j & \text{if } y_j = -1 \end{cases}$$
#
# so the best step is
#
# $$t = \min\Big(\frac{r_i - r_j}{\kappa},\;\; \text{room}_i,\;\; \text{room}_j\Big).$$
#
# The curvature is $\|\phi(x_i) - \phi(x_j)\|^2$. For two identical samples it is 0, or by rounding a
# little less. The parabola is then a rising line, and only the box ends the step. Using
# $\max(\kappa, 10^{-12})$ for $\kappa$ takes care of that.
#
# ### Exercise: `smo_step`
#
# You need only two requests, so use two rows of $K$, not the whole matrix.

# %%
def smo_step(alpha: np.ndarray, i: int, j: int, K: np.ndarray, y: np.ndarray, C: float) -> np.ndarray:
    """The multipliers after the best step on samples i and j.

    alpha: (m,), feasible, and to be left unchanged.  i, j: two indices with r_i > r_j.
    K: (m, m).  y: (m,), each -1 or +1.  C: positive.
    Returns: a new array (m,), which differs from alpha at i and j only.
    """
    ### BEGIN SOLUTION
    signed = alpha * y
    slope = (y[i] - K[i] @ signed) - (y[j] - K[j] @ signed)
    curvature = max(K[i, i] + K[j, j] - 2 * K[i, j], 1e-12)
    room_i = C - alpha[i] if y[i] == 1 else alpha[i]
    room_j = alpha[j] if y[j] == 1 else C - alpha[j]
    t = min(slope / curvature, room_i, room_j)
    new = alpha.copy()
    new[i] += y[i] * t
    new[j] -= y[j] * t
    return new
    ### END SOLUTION

# %%
check(smo_step)

# %% [markdown]
# Here is one step on two samples of opposite classes, drawn over the contours of $D$, for two values
# of $C$.
#
# **Predict.** In which direction must the step run to keep the balance? What would the direction be
# for two samples of the same class?

# %% tags=["demo"]
if ready(dual_objective, smo_step):
    X_step, y_step = np.array([[0.7, 0.9], [-0.7, 0.7], [0.2, -0.4]]), np.array([1, -1, -1])
    K_step, start = linear(X_step, X_step), np.array([0.3, 0.1, 0.2])
    for ax, C in zip(plots.panels(2), (1.5, 0.8)):
        after = np.asarray(smo_step(start.copy(), 0, 1, K_step, y_step, C))
        lesson.plot_step(ax, lambda alpha: dual_objective(alpha, K_step, y_step), start, after, C)

# %% [markdown]
# Multipliers of opposite classes rise and fall together. (In the same class, one would gain what the
# other lost.) On the left the step ends at the highest point of its line, where it just touches a
# contour. On the right the box stops it first, and $\alpha_i$ lands on $C$.
#
# **Which pair?** Sample $i$ has room if $y_i = +1$ and $\alpha_i < C$, or if $y_i = -1$ and
# $\alpha_i > 0$. Look back at section 4: those are exactly the *floors*. The samples with room as $j$
# are exactly the *ceilings*. So the steepest step, with the largest $r_i - r_j$, pairs
#
# $$i = \text{the floor with the highest request}, \qquad j = \text{the ceiling with the lowest request}.$$
#
# This also tells us when to stop. While a floor is above a ceiling, no bias can satisfy both, and a
# step on the two raises $D$. Once $r_i \le r_j$, a bias fits between them, the KKT conditions hold,
# and the problem is solved.
#
# ### Exercise: `smo_pair`
#
# Remember that a free support vector is both a floor and a ceiling. This one needs vectorising: in
# section 10 it runs tens of thousands of times on 2,000 samples.

# %%
def smo_pair(alpha: np.ndarray, r: np.ndarray, y: np.ndarray, C: float) -> tuple[int, int]:
    """The index i of the highest floor, and the index j of the lowest ceiling. Break ties as you like.

    alpha: (m,), feasible; within 1e-6 of 0 or C counts as 0 or C.  r: (m,), the requests.
    y: (m,), each -1 or +1, with both present.  C: positive.
    Returns: (i, j), both integers, even if r[i] <= r[j].
    """
    ### BEGIN SOLUTION
    above_zero, below_C = alpha > 1e-6, alpha < C - 1e-6
    floors = np.where(y == 1, below_C, above_zero)
    ceilings = np.where(y == 1, above_zero, below_C)
    i = np.argmax(np.where(floors, r, -np.inf))
    j = np.argmin(np.where(ceilings, r, np.inf))
    return i, j
    ### END SOLUTION

# %%
check(smo_pair)

# %% [markdown]
# We try it on the tumours' spoilt multipliers of section 5, with $C$ raised to 3 to give them room,
# and make one step.
#
# **Predict.** If the box does not stop the step, it ends where the slope is 0. What must then be true
# of the two requests?

# %% tags=["demo"]
if ready(dual_gradient, solve_dual, smo_step, smo_pair):
    before = alpha_tumour / 2
    i, j = map(int, smo_pair(before, y_tumour * dual_gradient(before, K_tumour, y_tumour), y_tumour, 3.0))
    after = np.asarray(smo_step(before.copy(), i, j, K_tumour, y_tumour, 3.0))
    for ax, name, alpha in zip(plots.panels(2, sharex=True, sharey=True), ("Before", "After"), (before, after)):
        r = y_tumour * dual_gradient(alpha, K_tumour, y_tumour)
        lesson.plot_requests(ax, alpha, r, y_tumour)
        plots.ring(ax, np.column_stack([alpha, r])[[i, j]], colour=plots.RED)
        ax.set_title(f"{name}: your pair requests {r[i]:.2f} and {r[j]:.2f}")

# %% [markdown]
# They agree. SMO settles the worst quarrel about the bias, which shifts everyone else's request and
# may start worse quarrels. But $D$ has risen, so this is progress, and SMO simply goes on to the next.
#
# ### Exercise: `smo`
#
# Now write the loop. Start from $\alpha = 0$, which is feasible, and where $r = y$. Then, at most
# `max_steps` times:
#
# 1. Choose the pair $i, j$.
# 2. If $r_i - r_j \le$ `tol`, stop.
# 3. Make the step.
# 4. Bring the requests up to date.
#
# Computing $r$ afresh takes $m^2$ multiplications. That passes the check, but section 10 would take
# minutes. Only two multipliers have changed, by $\Delta\alpha_i$ and $\Delta\alpha_j$ (new minus old),
# so $2m$ multiplications are enough. With $K_i$ for row $i$ of $K$,
#
# $$r \leftarrow r - \Delta\alpha_i\,y_i\,K_i - \Delta\alpha_j\,y_j\,K_j.$$

# %%
def smo(K: np.ndarray, y: np.ndarray, C: float, tol: float = 1e-3, max_steps: int = 100_000) -> np.ndarray:
    """Solve the dual by SMO, from alpha = 0.

    K: (m, m).  y: (m,), each -1 or +1, with both present.  C: positive.
    Stop as soon as the chosen pair has r[i] - r[j] <= tol, or after max_steps steps.
    Returns: alpha, (m,).
    """
    ### BEGIN SOLUTION
    alpha, r = np.zeros(len(y)), y
    for _ in range(max_steps):
        i, j = smo_pair(alpha, r, y, C)
        if r[i] - r[j] <= tol:
            break
        new = smo_step(alpha, i, j, K, y, C)
        r = r - (new[i] - alpha[i]) * y[i] * K[i] - (new[j] - alpha[j]) * y[j] * K[j]
        alpha = new
    return alpha
    ### END SOLUTION

# %%
check(smo)

# %% [markdown]
# Watch it solve the moons, with the RBF kernel, $\sigma = 0.5$ and $C = 3$.
#
# **Predict.** Must $D$ rise at every step? Must the primal cost fall at every step?

# %% tags=["demo"]
def draw_progress(left: plots.Axes, right: plots.Axes, steps: int = 8) -> None:
    alpha, b = stages[steps]
    lesson.plot_machine(
        left, X_moon, y_moon, alpha, lambda P: decision_function(alpha, b, np.asarray(rbf_kernel(P, X_moon, 0.5)), y_moon)
    )
    lesson.plot_gap(right, list(stages), primals, duals, steps)


if ready(dual_objective, svm_bias, decision_function, rbf_kernel, smo):
    K_moon, stages = np.asarray(rbf_kernel(X_moon, X_moon, 0.5)), {}
    for steps in (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 128):
        alpha = np.asarray(smo(K_moon, y_moon, 3.0, 1e-3, steps))
        stages[steps] = alpha, svm_bias(alpha, K_moon, y_moon, 3.0)
    primals = [primal_cost(alpha, b, K_moon, y_moon, 3.0) for alpha, b in stages.values()]
    duals = [dual_objective(alpha, K_moon, y_moon) for alpha, _ in stages.values()]
    slider(draw_progress, panels=2, steps=stages)

# %% [markdown]
# Each step is built to raise $D$. Nothing looks after the primal cost, which can go up as well as
# down, but it never falls below $D$, and in the end the two meet.
#
# scikit-learn's `SVC` runs libsvm, a library by Chih-Chung Chang and Chih-Jen Lin, which is SMO with
# a cleverer choice of $j$ and some other refinements. Its `dual_coef_` holds $\alpha_i y_i$ for
# the support vectors. We give all three solvers 200 samples. Different multipliers can be equally
# good, so the thing to compare is the objective.

# %% tags=["demo"]
from sklearn.svm import SVC


def libsvm(X: np.ndarray, y: np.ndarray, C: float, **options: object) -> tuple[np.ndarray, SVC]:
    """scikit-learn's multipliers, and its fitted model."""
    model = SVC(C=C, **options).fit(X, y)
    alpha = np.zeros(len(y))
    alpha[model.support_] = np.abs(model.dual_coef_[0])
    return alpha, model


if ready(dual_objective, solve_dual, svm_bias, kkt_violation, rbf_kernel, smo):
    X, y = lesson.moons(200)
    K = np.asarray(rbf_kernel(X, X, 0.5))
    solvers = {
        "your solve_dual": lambda: solve_dual(K, y, 3.0),
        "your smo": lambda: smo(K, y, 3.0),
        "libsvm": lambda: libsvm(X, y, 3.0, kernel="rbf", gamma=1 / 0.5**2)[0],
    }
    print("solver            objective     bias   KKT violation   seconds")
    for name, solver in solvers.items():
        began = time.perf_counter()
        alpha = np.asarray(solver())
        seconds = time.perf_counter() - began
        b = svm_bias(alpha, K, y, 3.0)
        print(f"{name:16}{dual_objective(alpha, K, y):11.3f}{b:9.3f}{kkt_violation(alpha, b, K, y, 3.0):16.4f}{seconds:10.3f}")

# %% [markdown]
# Three programs, one answer. Both kinds of SMO stop at a violation of about `tol` or less, and even at
# this size yours is many times faster than SLSQP.
#
# ## 10. Back to the images
#
# On CIFAR-10 we have 2,000 images to train on, 1,000 for validation and 2,000 for the final test. Each
# is a row of pixel values from 0 to 1, less the mean image.
#
# No theorem says which kernel suits a problem, so validation must choose the kernel, $\sigma$ and $C$.
# The scale for $\sigma$ is the typical distance between two samples, which we call $s$. Your
# `rbf_kernel` needs to run only once, since the kernel of width $s/2$ is that of width $s$ to the
# power 4, and so on. We divide the linear kernel by $s^2$, so that the same values of $C$ suit it. For
# comparing 15 settings a rough solution is enough, so the search uses a loose `tol`.
#
# **Predict.** Which will do better: a linear kernel with a well-chosen $C$, or an RBF kernel with a
# badly chosen $\sigma$?

# %% tags=["demo"]
(X_train, y_train), (X_val, y_val), (X_test, y_test) = photos.train, photos.validation, photos.test
s = np.sqrt(2 * X_train.var(axis=0).sum())  # the root mean square distance between two images
print(f"{images.name}: {len(y_train)} to train on, {len(y_val)} for validation, {len(y_test)} to test on; s = {s:.1f}")

if ready(rbf_kernel):
    K_train, K_val, K_test = (lesson.in_blocks(rbf_kernel, X, X_train, s) for X in (X_train, X_val, X_test))

# %% tags=["demo"]
def fit_and_score(K: np.ndarray, K_new: np.ndarray, C: float, tol: float = 1e-3) -> tuple[np.ndarray, float, np.ndarray]:
    """Train on the images by your SMO: the multipliers, the bias, and the scores of new images."""
    alpha = np.asarray(smo(K, y_train, C, tol))
    b = svm_bias(alpha, K, y_train, C)
    return alpha, b, np.asarray(decision_function(alpha, b, K_new, y_train))


if ready(svm_bias, decision_function, rbf_kernel, smo):
    widths = {"RBF, σ = s/4": 0.25, "RBF, σ = s/2": 0.5, "RBF, σ = s": 1.0, "RBF, σ = 2s": 2.0}
    K_linear, accuracy = linear(X_train, X_train) / s**2, {}
    for name in ("linear", *widths):
        if name == "linear":
            K, K_new = K_linear, linear(X_val, X_train) / s**2
        else:
            K, K_new = K_train ** widths[name] ** -2, K_val ** widths[name] ** -2
        for C in (1, 10, 100):
            accuracy[name, C] = np.mean(np.sign(fit_and_score(K, K_new, C, tol=0.2)[2]) == y_val)
    lesson.plot_search(accuracy, images.name)

# %% [markdown]
# On CIFAR-10 the narrowest kernel is worse than the linear one, and a well-chosen width is clearly
# better than either. (The digits are so easy that the linear kernel is hard to beat.)
#
# Now take the best RBF setting, and open the test set for the first time. For an independent result,
# scikit-learn computes its own kernel and solves its own dual.

# %% tags=["demo"]
if ready(dual_objective, svm_bias, decision_function, kkt_violation, rbf_kernel, smo):
    from sklearn.metrics import pairwise

    best, C = max((setting for setting in accuracy if setting[0] != "linear"), key=accuracy.get)
    K, K_new = K_train ** widths[best] ** -2, K_test ** widths[best] ** -2
    began = time.perf_counter()
    alpha_photo, b_photo, yours = fit_and_score(K, K_new, C)
    print(f"{images.name}, {best}, C = {C}: trained in {time.perf_counter() - began:.1f} s")
    print(f"{np.sum(alpha_photo > 1e-6)} support vectors, KKT violation {kkt_violation(alpha_photo, b_photo, K, y_train, C):.4f}\n")

    gamma = 1 / (widths[best] * s) ** 2
    alpha_library, model = libsvm(pairwise.rbf_kernel(X_train, gamma=gamma), y_train, C, kernel="precomputed")
    theirs = model.predict(pairwise.rbf_kernel(X_test, X_train, gamma=gamma))
    C_linear = max((1, 10, 100), key=lambda C: accuracy["linear", C])
    flat = fit_and_score(K_linear, linear(X_test, X_train) / s**2, C_linear)[2]

    print("                   test accuracy   dual objective")
    print(f"your linear SVM  {np.mean(np.sign(flat) == y_test):15.1%}")
    print(f"your RBF SVM     {np.mean(np.sign(yours) == y_test):15.1%}{dual_objective(alpha_photo, K, y_train):17.3f}")
    print(f"scikit-learn SVC {np.mean(theirs == y_test):15.1%}{dual_objective(alpha_library, K, y_train):17.3f}")
    print(f"\nYou and SVC agree on {np.sum(np.sign(yours) == theirs)} of {len(y_test)} test images.")

# %% [markdown]
# There is the answer to the opening question. On CIFAR-10 the kernel lifts the accuracy from about
# 70% to about 80%, and your solver agrees with the library on all or nearly all of the test images.
# Every line of that classifier is yours.
#
# **Predict.** Which images did it find hardest, and which could it have done without?

# %% tags=["demo"]
if ready(dual_objective, svm_bias, decision_function, kkt_violation, rbf_kernel, smo):
    safety = y_train * decision_function(alpha_photo, b_photo, K_train ** widths[best] ** -2, y_train)
    ranked = [np.flatnonzero(y_train == label) for label in (-1, 1)]
    ranked = [rows[np.lexsort((safety[rows], -alpha_photo[rows]))] for rows in ranked]
    photos.show(np.concatenate([rows[:5] for rows in ranked]), "The largest multipliers")
    photos.show(np.concatenate([rows[-5:] for rows in ranked]), "Multiplier 0, and furthest from the margin")

# %% [markdown]
# On CIFAR-10 the hard cases tend to look like the other class, such as an aircraft over water or a
# boat against a blank background. They hold the boundary in place. The easy ones have no say in it.
# But the classes overlap so much that more than half of all the images are support vectors: a solution
# is only as sparse as the problem is easy.
#
# ### Question 3
#
# Your linear SVM and your RBF SVM are to be put on a phone. For each, say what must be stored, and
# estimate the multiplications needed to classify one image (use the numbers printed above). Then
# suppose that you had a million training images. What would stop your `smo` as it is written, and
# which property of a single step offers a way round it?

# %% [markdown] question="price_of_kernels" points=2
# The linear SVM collapses to $w$ and $b$: 3,073 numbers and about 3,000 multiplications. The RBF SVM
# has no $w$ that can be written down, so it must keep every support vector with its $\alpha_i y_i$.
# With about 1,300 of them that is about 4 million numbers, and as many multiplications for each image.
#
# A million images make a Gram matrix of $10^{12}$ entries, or 8 TB, which does not fit in memory. But a
# step reads only rows $i$ and $j$, so those can be computed when they are needed, and the most used
# ones kept. Training would still be slow, since there are many steps and each row is costly.
#
# Marking:
# - 0.5 points: contrasts storing $w$ with storing all the support vectors.
# - 0.5 points: gives costs of about $n$, against $n$ for every support vector.
# - 0.5 points: sees that the $m \times m$ Gram matrix does not fit in memory.
# - 0.5 points: proposes computing the two rows of a step when they are needed.
#
# Figures from the digits are fine.

# %% [markdown]
# ## Recap
#
# - A Lagrange multiplier is the price of a constraint. Any prices give a lower bound on the cost, and
#   for the SVM the best prices close the gap.
# - The SVM's dual has one multiplier for each sample, in the box $0 \le \alpha_i \le C$ and balanced
#   between the classes. Only the support vectors, with $\alpha_i > 0$, shape the classifier.
# - The KKT conditions sort the samples into three kinds. They give the bias, certify a solution, and
#   tell SMO which pair to move next.
# - The dual sees only dot products, so a kernel can stand in for a feature map of any size. A function
#   is a kernel when all its Gram matrices are symmetric and positive semidefinite.
# - Choose the kernel, $\sigma$ and $C$ together, by validation. The cost of a kernel grows with the
#   number of samples. Assignment 8 asks why a wide margin can survive so many dimensions.
#
# *CIFAR-10 is by Krizhevsky, Nair and Hinton, and the digits that stand in for it are by Alpaydin and
# Kaynak. The tumours are the Wisconsin Diagnostic Breast Cancer set of Wolberg, Street and Mangasarian.
# The ring and the moons are made up. The rule for choosing SMO's pair is due to Keerthi, Shevade,
# Bhattacharyya and Murthy.*
