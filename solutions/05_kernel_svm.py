# %% [markdown]
# # 5. The dual, kernels and your own SVM solver
#
# An airplane and a ship are often both grey things on a blue background, and a linear classifier
# easily takes one for the other. A curved boundary should do better. But an image has 3,072 pixel values,
# and their products two at a time would already make 4.7 million features.
# **Can we train a classifier on infinitely many features, without computing a single one of them?**
#
# We can, and you will write every part of it. Allow four hours, in two sittings of about two:
#
# - **First sitting, sections 1 to 6.** Use Lagrange multipliers to derive the dual of the support
#   vector machine (SVM), solve it, and prove that you have.
# - **Second sitting, sections 7 to 11.** Replace dot products by a kernel, write SMO, the algorithm
#   inside the standard SVM library, and match that library on real images.
#
# You need the margin, the slack and $C$ from assignment 4, and nothing about constrained optimisation.
#
# <!-- points -->
#
# As before, `check(name)` tests an answer and `hint(name)` helps. The pictures call your functions
# thousands of times, so matrix products pay.

# %%
from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize

from lecture_lib import check, hint, own_loss, plots, ready, remembered, review, slider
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
# Every price gives a lower bound on the best cost. The **dual problem** is to find the highest:
# maximise $D(\alpha)$ subject to $\alpha \ge 0$. What is left, $P - D$, is the **duality gap**.
#
# **Predict.** With the wall at 1.5, the best price is 1.5. What is it with the wall at $-1$?
# Answer, and then try both.
#
# - [ ] $-1$ :: That would drag $w$ back to the wall. A price may not be negative.
# - [x] $0$ :: A rule that nobody wants to break needs no fine.
# - [ ] $1$ :: That pays $w$ to retreat from a wall that it never touched, and $D$ falls to $-1.5$.

# %% tags=["demo"]
def draw_fine(left: plots.Axes, right: plots.Axes, wall: float = 1.5, alpha: float = 0.5) -> None:
    lesson.plot_fine(left, right, wall, alpha)


slider(draw_fine, panels=2, wall=[-1.0, -0.5, 0.5, 1.0, 1.5, 2.0], alpha=np.arange(0, 3.1, 0.25))

# %% [markdown] tags=["reveal"]
# At too low a price it pays to trespass, and at too high a price it pays to retreat for the refund.
# At the best price the lowest point of $L$ is the best allowed $w$, and the gap closes.

# %% [markdown]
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
# exceed $C$, because at that price a sample can buy slack.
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
# To climb $D$ we need its gradient.
#
# ### Exercise: `dual_gradient`
#
# Work out $\partial D / \partial \alpha_i$ on paper first. Take care with the double sum: $\alpha_i$
# appears in both positions, and $K$ is symmetric. If in doubt, write it out for $m = 2$.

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
# The three points of assignment 4 are few enough to see the whole problem: $x_1 = (0, 0)$ in class
# $-1$, and $x_2 = (2, 2)$ and $x_3 = (3, 3)$ in class $+1$, with a hard margin. The balance says
# $\alpha_1 = \alpha_2 + \alpha_3$, so we can draw $D$ over $\alpha_2$ and $\alpha_3$. The arrows point uphill.

# %% tags=["demo"]
X_three, y_three = np.array([[0.0, 0], [2, 2], [3, 3]]), np.array([-1, 1, 1])
K_three = X_three @ X_three.T

if ready(dual_objective, dual_gradient):
    lesson.plot_three_points(
        lambda alpha: dual_objective(alpha, K_three, y_three),
        lambda alpha: dual_gradient(alpha, K_three, y_three),
    )

# %% [markdown]
# The star is at $\alpha = (1/4, 1/4, 0)$. The third sample hides behind the second, so its wall is
# never touched and its price is 0. The ridge still rises as it leaves the box, so plain gradient
# steps will not do. We need a solver that knows about constraints.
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
# ## 4. From multipliers back to a classifier
#
# These multipliers are the pushes that you met in assignment 4, and the samples with $\alpha_i > 0$ are
# the **support vectors**. Only they contribute to the weights, which stationarity gave us in section 2.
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

# %% tags=["demo"]
if ready(solve_dual, primal_weights):
    w_three = primal_weights(solve_dual(K_three, y_three, np.inf), X_three, y_three)
    print(f"three points: w = {w_three.round(3)}, primal cost {w_three @ w_three / 2:.3f}")

# %% [markdown]
# The cost is $1/4$, the height of the star. The gap has closed.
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
# To classify a new sample $x$, we do not even need $w$. Put its formula into the score:
#
# $$f(x) = \sum_i \alpha_i y_i\,(x_i^\top x) + b.$$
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
# That completes an SVM, and `train` joins your pieces. Its argument `kernel(A, B)` returns the dot
# products of the rows of `A` with the rows of `B`. We try it on 60 tumours of assignment 1. Throughout,
# blue circles are class $-1$, orange triangles are class $+1$, and support vectors are ringed.
#
# **Predict.** You lower $C$ from 30 to 0.03. What happens to the number of support vectors?
#
# - [x] It rises :: Slack is cheaper, so the margin widens and takes in more samples.
# - [ ] It falls :: Each multiplier is capped lower, but a small multiplier is not a zero one.
# - [ ] It stays the same :: Which samples reach the margin depends on its width, and that depends on $C$.

# %% tags=["demo"]
def train(kernel: Callable, X: np.ndarray, y: np.ndarray, C: float) -> tuple[np.ndarray, Callable]:
    """The multipliers, and a function that scores new samples."""
    K = kernel(X, X)
    alpha = solve_dual(K, y, C)
    b = svm_bias(alpha, K, y, C)
    return alpha, lambda new: decision_function(alpha, b, kernel(new, X), y)


def linear(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    return A @ B.T


def draw_tumours(left: plots.Axes, right: plots.Axes, C: float = 1) -> None:
    alpha, scores = tumour_fits[C]
    lesson.plot_tumours(left, X_tumour, y_tumour, alpha, scores)
    lesson.plot_multipliers(right, alpha, y_tumour, C)


X_tumour, y_tumour = lesson.tumours()

if ready(solve_dual, svm_bias, decision_function):
    tumour_fits = {C: train(linear, X_tumour, y_tumour, C) for C in (0.03, 0.1, 0.3, 1, 3, 10, 30)}
    slider(draw_tumours, panels=2, C=tumour_fits)

# %% [markdown] tags=["reveal"]
# Every sample inside the dashed margin is a support vector at $C$, and the few free ones sit on the
# dashed lines. The other multipliers are not just small but zero: the solution is **sparse**.

# %% [markdown]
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

# %% tags=["demo"]
review("leave_one_out")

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
# There is a second test, the duality gap. The best possible cost lies between $D$ and the primal cost
# $P = \frac12\|w\|^2 + C\sum_i \xi_i$, so $P - D$ is the most that further work could gain. We apply
# both tests to your solution, and to a spoilt one with every multiplier halved.

# %% tags=["demo"]
def primal_cost(alpha: np.ndarray, b: float, K: np.ndarray, y: np.ndarray, C: float) -> float:
    half_square = np.sum(alpha) - dual_objective(alpha, K, y)  # since D = sum(alpha) - |w|^2 / 2
    return half_square + C * lesson.total_slack(y, decision_function(alpha, b, K, y))


if ready(dual_objective, solve_dual, svm_bias, decision_function, kkt_violation):
    K_tumour = linear(X_tumour, X_tumour)
    alpha_tumour = solve_dual(K_tumour, y_tumour, 1.0)
    b = svm_bias(alpha_tumour, K_tumour, y_tumour, 1.0)
    for ax, name, alpha in zip(plots.panels(2), ("Yours", "Halved"), (alpha_tumour, alpha_tumour / 2)):
        violation = kkt_violation(alpha, b, K_tumour, y_tumour, 1.0)
        scores = decision_function(alpha, b, K_tumour, y_tumour)
        lesson.plot_conditions(ax, alpha, scores, y_tumour, 1.0, f"{name}: KKT violation {violation:.3f}")
        P, D = primal_cost(alpha, b, K_tumour, y_tumour, 1.0), dual_objective(alpha, K_tumour, y_tumour)
        print(f"{name:7} P = {P:7.3f}   D = {D:7.3f}   gap = {abs(P - D):.3f}")

# %% [markdown]
# A solution lies on the green step, and each $v_i$ is a point's horizontal distance from it. You have
# proved an answer optimal with nothing to compare it to.
#
# ## 6. More dimensions
#
# No straight line can separate a class from another that surrounds it. As in assignment 2, we can pass
# the samples through a **feature map** $\phi$ first. For a sample with the two features $x_1$ and $x_2$, try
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

# %% tags=["demo"]
X_ring, y_ring = lesson.ring()

if ready(solve_dual, primal_weights, svm_bias, decision_function, quadratic_feature_map):
    lifted = quadratic_feature_map(X_ring)
    alpha, scores = train(linear, lifted, y_ring, 100.0)
    w, b = primal_weights(alpha, lifted, y_ring), svm_bias(alpha, linear(lifted, lifted), y_ring, 100.0)
    ax = lesson.plot_lifted(y_ring, lifted, w, b)
    lesson.plot_machine(ax, X_ring, y_ring, alpha, lambda P: scores(quadratic_feature_map(P)), "In two dimensions")

# %% [markdown]
# The plane in three dimensions is an ellipse in two.
#
# Now for the $\sqrt2$. The dual needs only dot products, so take the dot product of two mapped
# samples $x$ and $z$ (from here on, $z$ is a second sample, not a score):
#
# $$\phi(x)^\top\phi(z) = x_1^2 z_1^2 + 2\,x_1 x_2 z_1 z_2 + x_2^2 z_2^2 = (x_1 z_1 + x_2 z_2)^2 = (x^\top z)^2.$$
#
# **We can get the dot product in the larger space without going there.** Take the ordinary dot
# product, and square it. For two images that is about 3,000 multiplications in place of 4.7 million.
#
# **A good place to stop.** This ends the first sitting. When you come back, click the cell below and
# choose Run > Run All Above Selected Cell.

# %% [markdown]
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
# The plain dot product is the **linear kernel**. To bend the boundary, use the **polynomial kernel**
# of degree $d$, with a constant $c \ge 0$:
#
# $$k(x, z) = (x^\top z + c)^d.$$
#
# Section 6 had $d = 2$ and $c = 0$. With $c > 0$, multiplying out gives every monomial of degree up to $d$.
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
# Higher degrees cost no more to compute. Try three on two noisy half moons, with 60 samples to train on
# and 1,000 fresh ones to test on.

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
# Degree 1 is too stiff. Degree 8 gets every training sample right, and does no better than degree 3 on
# fresh ones. A kernel makes a rich model cheap, but not immune to overfitting.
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
# **Predict.** What does the boundary look like at $\sigma = 4$, when each bump is wider than the picture?
#
# - [ ] It circles single samples :: For that, a bump would have to fade before it reached the next sample.
# - [ ] It follows the moons more closely than ever :: A tight bend needs $f$ to change over a short
#   distance, which takes very large multipliers here, and $C$ caps them.
# - [x] It is almost straight :: Over the picture each bump barely curves, and so does their sum.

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

# %% [markdown] tags=["reveal"]
# Narrow bumps break the boundary into islands, and very wide ones make it almost straight. In between
# it follows the moons, and a larger $C$ bends it further. So $\sigma$ and $C$ must be chosen together.

# %% [markdown]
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

# %% tags=["demo"]
review("narrow_bumps")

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
# for *every* set of samples, then it has a feature map, even if nobody can write it down.
#
# We need not try every $u$. A symmetric matrix has $m$ perpendicular directions along which it merely
# multiplies a vector by a number, and those numbers are its **eigenvalues**. It is positive
# semidefinite exactly when none of them is negative.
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
# Here are three candidates on the moons. "Stretched" is $x^\top A^\top A z$ for a matrix $A$, and is often
# negative. The second is your RBF kernel. "Near or not" rounds that to 0 or 1.
#
# **Predict.** Besides RBF, which will pass your test?
#
# - [ ] Only "Near or not" :: The test is on the eigenvalues. Entries of 0 and 1 promise nothing about those.
# - [x] Only "Stretched" :: It has the feature map $\phi(x) = Ax$.
# - [ ] Both :: Being a sensible, symmetric measure of similarity is not enough.

# %% tags=["demo"]
if ready(rbf_kernel, is_valid_gram):
    A = np.array([[2.0, 1], [0, 1]])
    K_moon = rbf_kernel(X_moon, X_moon, 0.5)
    candidates = {"Stretched": X_moon @ A.T @ A @ X_moon.T, "RBF": K_moon, "Near or not": K_moon.round()}
    for ax, (name, K) in zip(plots.panels(3), candidates.items()):
        lesson.plot_spectrum(ax, K, f"{name}: {'valid' if is_valid_gram(K) else 'NOT valid'}")

# %% [markdown] tags=["reveal"]
# The signs of the entries tell you nothing. The innocent-looking third candidate is not a kernel. One
# failure proves that, whereas passing on one data set proves nothing about the next.

# %% [markdown]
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
# If $r_i > r_j$, this parabola rises at first. The best step goes to its top, unless a multiplier
# reaches a side of the box sooner. Call the distance that each can move its **room**.
#
# The curvature is $\|\phi(x_i) - \phi(x_j)\|^2$. For two identical samples it is 0, or by rounding a
# little less. The parabola is then a rising line, and only the box ends the step. Using
# $\max(\kappa, 10^{-12})$ for $\kappa$ takes care of that.
#
# ### Exercise: `smo_step`
#
# Find the $t$ at the top, and the two rooms: each depends on whether its label sends the multiplier up
# or down. You need only two requests, so use two rows of $K$, not the whole matrix.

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
# Here is one step on two samples of opposite classes, whose multipliers rise and fall together.

# %% tags=["demo"]
if ready(dual_objective, smo_step):
    X_step, y_step = np.array([[0.7, 0.9], [-0.7, 0.7], [0.2, -0.4]]), np.array([1, -1, -1])
    K_step, start = linear(X_step, X_step), np.array([0.3, 0.1, 0.2])
    for ax, C in zip(plots.panels(2), (1.5, 0.8)):
        after = smo_step(start.copy(), 0, 1, K_step, y_step, C)
        lesson.plot_step(ax, lambda alpha: dual_objective(alpha, K_step, y_step), start, after, C)

# %% [markdown]
# On the left the step ends at the highest point of its line. On the right the box stops it first.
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
# Books and libraries say the same in other symbols:
#
# | Here | Elsewhere |
# |:--|:--|
# | the floors, the ceilings | the index sets $I_\text{up}$, $I_\text{low}$ |
# | the request $r_i$ | $-y_i G_i$ in libsvm, where $G = -\nabla D$; Platt's error $E_i = f(x_i) - y_i$ is $b - r_i$ |
# | highest floor, lowest ceiling | $m(\alpha)$, $M(\alpha)$; their samples are the *maximal violating pair* |
# | the curvature $\kappa$, the rooms | Platt's $\eta$, and his clipping to $[L, H]$ |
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
# minutes. Only two multipliers have changed, so work out from the definition of $r$ how to correct it
# with two rows of $K$.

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
# **Predict.** Which of $D$ and the primal cost $P$ must improve at every step?
#
# - [ ] Both :: The two meet at the solution. That does not tie them together on the way there.
# - [x] Only $D$ :: Each step climbs a parabola of $D$, and nothing looks after $P$.
# - [ ] Neither :: A step is made only if $r_i$ exceeds $r_j$. Look again at what that difference is the slope of.

# %% tags=["demo"]
def draw_progress(left: plots.Axes, right: plots.Axes, steps: int = 8) -> None:
    alpha, b = stages[steps]
    lesson.plot_machine(
        left, X_moon, y_moon, alpha, lambda P: decision_function(alpha, b, rbf_kernel(P, X_moon, 0.5), y_moon)
    )
    lesson.plot_gap(right, list(stages), primals, duals, steps)


if ready(dual_objective, svm_bias, decision_function, rbf_kernel, smo):
    K_moon, stages = rbf_kernel(X_moon, X_moon, 0.5), {}
    for steps in (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 128):
        alpha = smo(K_moon, y_moon, 3.0, 1e-3, steps)
        stages[steps] = alpha, svm_bias(alpha, K_moon, y_moon, 3.0)
    primals = [primal_cost(alpha, b, K_moon, y_moon, 3.0) for alpha, b in stages.values()]
    duals = [dual_objective(alpha, K_moon, y_moon) for alpha, _ in stages.values()]
    slider(draw_progress, panels=2, steps=stages)

# %% [markdown] tags=["reveal"]
# The primal cost goes up as well as down, but it never falls below $D$, and in the end the two meet.

# %% [markdown]
# ## 10. Back to the images
#
# On CIFAR-10 we have 2,000 images to train on, 1,000 for validation and 2,000 for the final test.
#
# No theorem says which kernel suits a problem, so validation must choose the kernel, $\sigma$ and $C$.
# The scale for $\sigma$ is the typical distance $s$ between two images. One Gram matrix serves every
# width, since the kernel of width $s/2$ is that of width $s$ to the power 4. We divide the linear kernel
# by $s^2$, so that the same values of $C$ suit it, and search with a loose `tol`.

# %% tags=["demo"]
(X_train, y_train), (X_val, y_val), (X_test, y_test) = photos.train, photos.validation, photos.test
s = np.sqrt(2 * X_train.var(axis=0).sum())  # the root mean square distance between two images
widths = {"RBF, σ = s/4": 0.25, "RBF, σ = s/2": 0.5, "RBF, σ = s": 1.0, "RBF, σ = 2s": 2.0}
parts = {"train": X_train, "validation": X_val, "test": X_test}


@remembered
def rbf_of_width_s(part: str) -> np.ndarray:
    return lesson.in_blocks(rbf_kernel, parts[part], X_train, s)


def gram(kernel: str, part: str) -> np.ndarray:
    """The kernel of one part of the images with the training images."""
    return linear(parts[part], X_train) / s**2 if kernel == "linear" else rbf_of_width_s(part) ** widths[kernel] ** -2


def fit_and_score(K: np.ndarray, K_new: np.ndarray, C: float, tol: float = 1e-3) -> tuple[np.ndarray, np.ndarray]:
    """Train by your SMO: the multipliers, and the classes of new images."""
    alpha = smo(K, y_train, C, tol)
    return alpha, np.sign(decision_function(alpha, svm_bias(alpha, K, y_train, C), K_new, y_train))


@remembered
def search() -> dict[tuple[str, int], float]:
    accuracy = {}
    for kernel in ("linear", *widths):
        K, K_new = gram(kernel, "train"), gram(kernel, "validation")
        for C in (1, 10, 100):
            accuracy[kernel, C] = np.mean(fit_and_score(K, K_new, C, tol=0.2)[1] == y_val)
    return accuracy


if ready(svm_bias, decision_function, rbf_kernel, smo):
    lesson.plot_search(search(), images.name)

# %% [markdown]
# On CIFAR-10 the narrowest kernel is worse than the linear one, and a well-chosen width is clearly
# better than either. (The digits are so easy that the linear kernel is hard to beat.)
#
# Now take the best RBF setting, and open the test set. For an independent result, scikit-learn computes
# its own kernel and solves its own dual. Its `SVC` runs libsvm, which is SMO with a cleverer choice of $j$.

# %% tags=["demo"]
if ready(dual_objective, svm_bias, decision_function, rbf_kernel, smo):
    accuracy = search()
    best, C = max((setting for setting in accuracy if setting[0] != "linear"), key=accuracy.get)
    C_linear = max((1, 10, 100), key=lambda C: accuracy["linear", C])
    K = gram(best, "train")
    alpha, yours = fit_and_score(K, gram(best, "test"), C)
    _, flat = fit_and_score(gram("linear", "train"), gram("linear", "test"), C_linear)
    alpha_library, theirs = lesson.libsvm(X_train, y_train, X_test, widths[best] * s, C)

    print(f"{images.name}, {best}, C = {C}: {np.sum(alpha > 1e-6)} support vectors, {X_train.shape[1]} features\n")
    print("                   test accuracy   dual objective")
    print(f"your linear SVM  {np.mean(flat == y_test):15.1%}")
    print(f"your RBF SVM     {np.mean(yours == y_test):15.1%}{dual_objective(alpha, K, y_train):17.3f}")
    print(f"scikit-learn SVC {np.mean(theirs == y_test):15.1%}{dual_objective(alpha_library, K, y_train):17.3f}")
    print(f"\nYou and SVC agree on {np.sum(yours == theirs)} of {len(y_test)} test images.")

# %% [markdown]
# There is the answer to the opening question. On CIFAR-10 the kernel lifts the accuracy from about
# 70% to about 80%, and your solver agrees with the library on all or nearly all of the test images.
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

# %% tags=["demo"]
review("price_of_kernels")

# %% [markdown]
# ## 11. A problem of your own
#
# A kernel does not need the dual. Write $w = \sum_j \beta_j\,\phi(x_j)$, with one **coefficient** $\beta_j$
# of either sign for each sample, and leave out the bias. Then the training scores are $K\beta$, and
# $\|w\|^2 = \beta^\top K \beta$. Round off the hinge's corner, and any gradient method can train
# $\beta$, with no box and no balance.
#
# Type your **key** between quotes, as in assignment 1. It picks such a loss, which the check then shows.

# %%
### BEGIN SOLUTION
key_5 = "worked example"
### END SOLUTION

# %%
check("key_5")

# %% [markdown]
# ### Exercise: `my_kernel_gradient`
#
# Derive $\nabla L$ on paper, and then write it. Every coefficient moves every score. An answer that
# only measures the slope earns nothing.

# %%
def my_kernel_gradient(beta: np.ndarray, K: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The gradient of your own loss with respect to beta.

    beta: (m,).  K: (m, m), symmetric and positive semidefinite.  y: (m,), each -1 or +1.
    Returns: (m,).
    """
    ### BEGIN SOLUTION
    f = K @ beta
    h = np.maximum(1.25 - y * f, 0)
    slopes = h / (0.6 + h)  # the derivative of this key's cost
    return 1.2 * f / np.sqrt(1 + beta @ f) - K @ (y * slopes)
    ### END SOLUTION

# %%
check(my_kernel_gradient)

# %% [markdown]
# We hand your gradient to `minimize`, and set the result beside the SVM on the moons.

# %% tags=["demo"]
if ready(solve_dual, svm_bias, decision_function, rbf_kernel, my_kernel_gradient):
    my_loss, K_moon = own_loss("key_5"), rbf_kernel(X_moon, X_moon, 0.5)
    beta = minimize(
        my_loss, np.zeros(60), (K_moon, y_moon), "L-BFGS-B", my_kernel_gradient, options={"maxiter": 100}
    ).x
    print(f"your loss: {my_loss(0 * beta, K_moon, y_moon):.2f} at the start, {my_loss(beta, K_moon, y_moon):.2f} after training")
    machines = {
        "SVM": train(lambda A, B: rbf_kernel(A, B, 0.5), X_moon, y_moon, 3.0),
        "Yours": (np.abs(beta), lambda new: rbf_kernel(new, X_moon, 0.5) @ beta),
    }
    for ax, (name, (size, scores)) in zip(plots.panels(2), machines.items()):
        lesson.plot_machine(ax, X_moon, y_moon, size, scores)
        ax.set_title(f"{name}, {np.sum(size > 1e-6)} in use: {accuracies(scores)}")

# %% [markdown]
# The two are about equally accurate, but count the rings. Many of the SVM's multipliers rest at 0, on
# the side of the box. This descent leaves nearly every coefficient in use, so there is more to store.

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
# ## Quiz
#
# A sample has $\alpha_i = C$. What do you know about it?
#
# - [ ] It is misclassified :: It may be, but a slack below 1 leaves it on its own class's side.
# - [ ] It lies exactly on the edge of the margin :: Only a free support vector is sure to.
# - [x] $y_i f(x_i) \le 1$ :: It is on the edge, inside the margin or misclassified.
#
# Why does SMO move two multipliers at a time?
#
# - [x] One alone would upset the balance :: A second must make up its change to $\sum_i \alpha_i y_i$.
# - [ ] It needs one from each class :: The pair may well be of the same class.
# - [ ] One alone would leave the box :: The step could simply stop at the side.
#
# From assignment 2: raising $\lambda$ there acts like which change here?
#
# - [ ] Raising $C$ :: That makes training errors dearer, so the weights may grow.
# - [x] Lowering $C$ :: Both make short weights matter more than the fit.
# - [ ] Lowering $\sigma$ :: Narrow bumps make the model more flexible.
#
# From assignment 4: an SVM has $\|w\| = 4$. How wide is its margin, from edge to edge?
#
# - [ ] $1/4$ :: That is the distance from the boundary to one edge.
# - [ ] $8$ :: Longer weights make the score change faster, so the edges come closer.
# - [x] $1/2$ :: The width is $2 / \|w\|$.
#
# ## Further reading
#
# - Burges, "A Tutorial on Support Vector Machines for Pattern Recognition" (1998): the same road, with
#   more geometry.
# - Boyd and Vandenberghe, *Convex Optimization* (2004), chapter 5: proves that the gap closes.
# - Chang and Lin, "LIBSVM: A Library for Support Vector Machines" (2011): what a production SMO adds.
# - Chapelle, "Training a Support Vector Machine in the Primal" (2007): the idea of section 11.
#
# *CIFAR-10 is by Krizhevsky, Nair and Hinton, and the digits that stand in for it are by Alpaydin and
# Kaynak. The tumours are the Wisconsin Diagnostic Breast Cancer set of Wolberg, Street and Mangasarian.
# The ring and the moons are made up. The rule for choosing SMO's pair is due to Keerthi, Shevade,
# Bhattacharyya and Murthy.*
