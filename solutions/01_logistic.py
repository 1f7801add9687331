# %% [markdown]
# # 1. Logistic regression
#
# A pathologist draws a few cells from a breast tumour and measures them under a microscope.
# **From those measurements alone, how likely is it that the tumour is malignant?**
#
# In this assignment you build, from nothing but NumPy, a classifier that answers with a
# probability. By the end you will be able to
#
# - turn a weighted sum of features into a probability and a decision,
# - derive the log loss from the likelihood of the data, and say why squared error will not do,
# - derive its gradient, and test a gradient without trusting your own algebra,
# - train the model by gradient descent, and recognise a step that is too small or too large.
#
# Allow about three hours. You need NumPy and first-year calculus.
#
# <!-- points -->
#
# **How it works.** Run the cells from the top with Shift+Enter.
#
# - **Exercises.** Replace `# YOUR CODE HERE` and the `raise` line below it with your code. Run that
#   cell, and then the `check` cell under it, as often as you like. If something is wrong, it shows
#   you where. If you are stuck, run `hint(sigmoid)` (or another exercise's name) in a new cell.
#   Hints cost nothing, and grading uses other inputs of the same kinds.
# - **Predictions.** Decide, and click your answer before you run the next cell.
# - **Written questions.** Double-click "YOUR ANSWER HERE", type over it, and press Shift+Enter.
# - **A cell that never ends** shows `[*]`. Stop it with the ■ button.
# - **Coming back another day,** click the cell where you left off, and choose
#   Run > Run All Above Selected Cell. Python has forgotten everything, but your answers are saved.

# %%
from collections.abc import Callable

import numpy as np

from lecture_lib import check, gradient_check, hint, own_loss, plots, ready, review, slider
from lecture_lib.data import add_ones, split, standardize, tumours
from lecture_lib.lessons import logistic as lesson

# %% [markdown]
# ## 1. Why not fit a line?
#
# Start with something smaller than tumours. A machine on a fishing boat must sort herring from cod,
# and all it measures is length. Give each fish a **label** $y$: 0 for herring and 1 for cod.
#
# The labels are numbers, so we could fit a straight line to them by least squares, and call a fish
# a cod where the line is above 0.5.
#
# **Predict.** The line sorts one day's catch perfectly. The next day brings six enormous cod, which
# nobody could take for herring. If we add them and fit again, what happens to the cut?
#
# - [ ] It stays put :: The giants are sorted correctly, but least squares counts distances, not mistakes.
# - [ ] It moves towards the herring :: That would raise the giants' outputs, which are already far above 1.
# - [x] It moves towards the cod :: The line flattens to bring the giants' outputs down.

# %% tags=["demo"]
for ax, giants in zip(plots.panels(2, "A least-squares line as a classifier"), (False, True)):
    length, species = lesson.fish(giants)
    line = np.polynomial.Polynomial.fit(length, species, deg=1)
    lesson.plot_fish(ax, length, species, line)

# %% [markdown] tags=["reveal"]
# Ordinary cod are now sorted as herring. The first line gives a giant an output far above 1. The
# decision is correct, but least squares sees a huge error. The line is punished for being *too right*.

# %% [markdown]
# We need an output that levels off at 0 and 1, so that an easy case stops pulling on the fit.
#
# ## 2. From a score to a probability
#
# Keep the weighted sum, and call it the **score** $z$. It may be any real number. Then pass it
# through the **sigmoid** function,
#
# $$g(z) = \frac{1}{1 + e^{-z}}.$$
#
# For a large positive $z$, $e^{-z}$ vanishes and $g$ approaches 1. For a large negative $z$ the
# denominator is huge and $g$ approaches 0. In between, $g(0) = 1/2$. So we can read $p = g(z)$ as
# the probability that $y = 1$.
#
# Why this S-shaped curve and not another? Solve $p = g(z)$ for $z$:
#
# $$z = \log\frac{p}{1 - p}.$$
#
# The score is the logarithm of the *odds* (in this course $\log$ is always the natural logarithm).
# Adding 1 to the score multiplies the odds by $e \approx 2.7$, wherever you started.
#
# ### Exercise: `sigmoid`
#
# Write $g$. NumPy's functions act on every entry of an array at once, so you need no loop. This is
# a good place to get to know the check: run it before you write anything, and try a wrong answer on
# purpose.

# %%
def sigmoid(z: np.ndarray) -> np.ndarray:
    """The sigmoid of every entry of z.

    z: a number, or an array of any shape. Entries may be as large as ±1000.
    Returns: the same shape as z, with values from 0 to 1.
    """
    ### BEGIN SOLUTION
    with np.errstate(over="ignore"):  # exp overflows to inf, and 1 / inf is the right answer, 0
        return 1 / (1 + np.exp(-z))
    ### END SOLUTION

# %%
check(sigmoid)

# %% [markdown]
# For a fish, the score is $z = \text{slope} \cdot (\text{length} - \text{centre})$. The curve below
# is drawn by your function. Try both sliders.

# %% tags=["demo"]
def draw_fish(ax: plots.Axes, centre: float = 50, slope: float = 0.1) -> None:
    length, species = lesson.fish(giants=True)
    lesson.plot_fish(ax, length, species, lambda x: sigmoid(slope * (x - centre)))


if ready(sigmoid):
    slider(draw_fish, centre=range(15, 85, 5), slope=[0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 2.0])

# %% [markdown]
# The centre sets the cut, and the slope sets the confidence. With a steep curve the giants sit at an
# output of 1, where their labels are, so they have no more reason to move the cut.
#
# ## 3. The decision boundary
#
# With several features $x_1, x_2, \dots$ the score is
#
# $$z = \theta_0 + \theta_1 x_1 + \theta_2 x_2 + \dots$$
#
# The **weights** $\theta_1, \theta_2, \dots$ say how much each feature counts, and the **bias**
# $\theta_0$ shifts the score. If we give every sample an extra feature $x_0 = 1$, the bias becomes
# one more weight, and the score is a plain dot product, $z = \theta^\top x$.
#
# | Symbol | In code | Shape | Meaning |
# |:--|:--|:--|:--|
# | $X$ | `X` | (m, n) | $m$ samples, one in each row. Column 0 is all ones |
# | $x_i$ | `X[i]` | (n,) | sample $i$; its feature $j$ is $x_{ij}$ |
# | $y$ | `y` | (m,) | the labels, 0 or 1 |
# | $\theta$ | `theta` | (n,) | the bias `theta[0]`, then the weights |
# | $z = X\theta$ | `X @ theta` | (m,) | the scores of all samples at once |
#
# We predict 1 when $g(z) > 0.5$, and 0 otherwise. Since $g$ rises through 0.5 at $z = 0$, that is
# the same as asking whether $z > 0$. The points where $\theta^\top x = 0$ form the **decision
# boundary**.
#
# ### Exercise: `predict`

# %%
def predict(theta: np.ndarray, X: np.ndarray) -> np.ndarray:
    """The predicted label of each sample.

    theta: (n,).  X: (m, n), with its column of ones already in place.
    Returns: (m,), each 0 or 1.
    """
    ### BEGIN SOLUTION
    return (X @ theta > 0).astype(int)
    ### END SOLUTION

# %%
check(predict)

# %% [markdown]
# Take $\theta = (-4, 1, 2)$, so that the score is $x_1 + 2 x_2 - 4$. Then take the features
# $(1, x_1, x_2, x_1^2, x_2^2)$ with $\theta = (-1, 0, 0, 1, 1)$, so that the score is
# $x_1^2 + x_2^2 - 1$.
#
# **Predict.** What shape is the second boundary?
#
# - [ ] A straight line :: It is flat in the five features, but we draw it over $x_1$ and $x_2$.
# - [x] A circle :: The score is 0 where $x_1^2 + x_2^2 = 1$.
# - [ ] A parabola :: That needs one feature squared and the other not.

# %% tags=["demo"]
if ready(predict):
    left, right = plots.panels(2, "Your predictions: blue is 0 and orange is 1")
    left.set(xlim=(0, 5), ylim=(0, 4), title="$x_1 + 2x_2 - 4$")
    plots.regions(left, lambda P: predict(np.array([-4.0, 1, 2]), add_ones(P)), classes=2)

    right.set(xlim=(-2, 2), ylim=(-1.6, 1.6), title="$x_1^2 + x_2^2 - 1$")
    circle = np.array([-1.0, 0, 0, 1, 1])
    plots.regions(right, lambda P: predict(circle, add_ones(np.hstack([P, P**2]))), classes=2)
    for ax in (left, right):
        ax.set(xlabel="$x_1$", ylabel="$x_2$", aspect="equal")

# %% [markdown] tags=["reveal"]
# Your function is the same in both: the score is linear in $\theta$, and we may feed it any features
# we like. Assignments 2 and 5 take this idea much further.

# %% [markdown]
# ## 4. How wrong is a model?
#
# So far we chose $\theta$ by hand. To let the data choose, we need a number that says how badly a
# given $\theta$ does: a **loss**.
#
# The model gives sample $i$ the probability $p_i = g(z_i)$ of being a 1, and $1 - p_i$ of being a 0.
# So the probability that it gives to the label that was *really observed* is
#
# $$p_i^{\,y_i}\,(1 - p_i)^{1 - y_i}.$$
#
# (Put in $y_i = 1$ and then $y_i = 0$: one factor is always 1.) If the samples are independent, the
# probability of all the labels is the product of these terms. It is called the **likelihood**, and a
# good $\theta$ makes it large. A logarithm turns the product into a sum without moving its maximum.
# Change the sign so that smaller is better, take the mean, and we have the **log loss**:
#
# $$J(\theta) = -\frac{1}{m}\sum_{i=1}^{m}\Big[\,y_i \log p_i + (1 - y_i)\log(1 - p_i)\Big].$$
#
# A sample costs nothing when the model is sure and right, $\log 2 \approx 0.69$ when it says 50:50,
# and without limit when it is sure and wrong.
#
# **The formula is right, and a computer still gets it wrong.** At $z = 40$ the sigmoid rounds to
# exactly 1, so $\log(1 - p)$ becomes $\log 0 = -\infty$, where the true value is about $-40$. The
# cure is never to form $p$. From the definition of $g$,
#
# $$-\log p = \log(1 + e^{-z}).$$
#
# This is the cost of a sample with $y = 1$. NumPy's `np.logaddexp(a, b)` computes $\log(e^a + e^b)$
# safely for any $a$ and $b$, and $1 = e^0$.
#
# ### Exercise: `logistic_loss`
#
# The direct formula earns most of the points. For all of them, stay exact when scores are huge: write
# $-\log(1 - p)$, the cost for $y = 0$, in terms of $z$ too.

# %%
def logistic_loss(theta: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    """The mean log loss J(theta).

    theta: (n,).  X: (m, n).  y: (m,), each 0 or 1.
    Returns: one number.
    """
    ### BEGIN SOLUTION
    z = X @ theta
    costs = y * np.logaddexp(0, -z) + (1 - y) * np.logaddexp(0, z)
    return np.mean(costs)
    ### END SOLUTION

# %%
check(logistic_loss)

# %% [markdown]
# Why not keep the squared error $(p_i - y_i)^2$, now that the sigmoid has tamed the giants? Let us
# compare the two losses on six samples with one feature and no bias, so that there is a single
# weight to vary.
#
# **Predict.** A ball rolls slowly from the far left of each curve. On which does it reach the lowest point?
#
# - [x] Only the log loss :: It has one valley, and the squared error has two.
# - [ ] Only the squared error :: It is a parabola in $p$, but the sigmoid lies between $p$ and the weight.
# - [ ] Both :: The sigmoid is flat at both ends, and that can put a hill in a loss.

# %% tags=["demo"]
if ready(sigmoid, logistic_loss):
    x_six = np.array([[-0.5], [0.5], [0.6], [0.7], [8.0], [-0.4]])
    y_six = np.array([0, 1, 1, 1, 0, 0])
    weights = np.linspace(-3, 5, 400)
    log_losses = [logistic_loss(np.array([w]), x_six, y_six) for w in weights]
    squared_errors = [np.mean((sigmoid(w * x_six[:, 0]) - y_six) ** 2) for w in weights]

    left, right = plots.panels(2)
    left.plot(weights, log_losses)
    left.set(xlabel="weight", ylabel="loss", title="Log loss")
    right.plot(weights, squared_errors, color=plots.RED)
    right.set(xlabel="weight", ylabel="loss", title="Squared error through a sigmoid")

# %% [markdown] tags=["reveal"]
# The squared error has a dip near 0 that traps the ball, although there is lower ground beyond the hill.

# %% [markdown]
# A loss is **convex** if a straight line between any two points of its curve never passes below the
# curve. Then wherever a ball stops is a lowest point.
#
# ### Question 1
#
# A sample has $y = 1$, and the model gives it the score $z = -10$: it is sure and wrong. Work out
# roughly what this sample costs under each loss, at $z = -10$ and at $z = -9$. Use the four numbers
# to explain which loss is better for a method that learns by following the slope.

# %% [markdown] question="confidently_wrong" points=2
# The log loss is $\log(1 + e^{-z})$: about 10 at $z = -10$ and about 9 at $z = -9$, a slope of
# nearly $-1$. The squared error is $(1 - g(z))^2$: about 0.9999 and 0.9998, a slope of about
# $-0.0001$. Under squared error the sigmoid has flattened out, so the worst mistakes give almost no
# signal and a method that follows the slope barely moves. Under log loss they pull the hardest.
#
# Marking:
# - 1 point: gives costs near 10 and 9, against two costs near 1.
# - 1 point: concludes that squared error has almost no slope on the worst mistakes.
#
# Saying only "it is not convex" does not meet the second criterion.

# %% tags=["demo"]
review("confidently_wrong")

# %% [markdown]
# **A good place to stop.** To come back, click the next cell and choose Run > Run All Above Selected Cell.

# %% [markdown]
# ## 5. Which way is downhill?
#
# The **gradient** $\nabla J$ is the vector of partial derivatives $\partial J / \partial\theta_j$.
# Each says how fast the loss rises when one entry of $\theta$ is raised and the others are held
# still. Together they point straight uphill.
#
# We find it by the chain rule: $\theta_j$ moves the score $z_i$, and the score moves the cost.
#
# **The score moves the cost.** Differentiate the two costs from the last section:
#
# $$y = 1: \quad \frac{d}{dz}\log(1 + e^{-z}) = \frac{-e^{-z}}{1 + e^{-z}} = p - 1,
# \qquad\quad y = 0: \quad \frac{d}{dz}\log(1 + e^{z}) = \frac{e^{z}}{1 + e^{z}} = p.$$
#
# Both are $p - y$: the prediction minus the truth, which we call the **error**. Its own derivative,
# $p(1 - p)$, is always positive, so each cost curves upwards everywhere. That is why the log loss is
# convex.
#
# **The weight moves the score.** Since $z_i = \sum_j \theta_j x_{ij}$, we have
# $\partial z_i / \partial \theta_j = x_{ij}$.
#
# ### Exercise: `logistic_gradient`
#
# Put the two links together to find $\partial J / \partial \theta_j$, remembering that $J$ is a mean. A
# loop is fine. Then look for one matrix product that gives every $j$ at once. You may call your `sigmoid`.

# %%
def logistic_gradient(theta: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The gradient of logistic_loss with respect to theta.

    theta: (n,).  X: (m, n).  y: (m,), each 0 or 1.
    Returns: (n,).
    """
    ### BEGIN SOLUTION
    errors = sigmoid(X @ theta) - y
    return X.T @ errors / len(y)
    ### END SOLUTION

# %%
check(logistic_gradient)

# %% [markdown]
# Outside a course nobody has the expected values, so here is how to test a gradient by yourself.
# Nudge one entry of $\theta$ up and down by a small $h$, and measure the slope:
#
# $$\frac{\partial J}{\partial \theta_j} \approx
# \frac{J(\theta_0, \dots, \theta_j + h, \dots) - J(\theta_0, \dots, \theta_j - h, \dots)}{2h}.$$
#
# These **central differences** (a kind of *finite differences*) need two evaluations of the loss for
# every weight. That is too slow for training but ideal for testing. `gradient_check` returns the
# relative distance between the measured slopes and the claimed ones.
#
# It is time to load the tumours. We hold 30% of them back as a **test set**, which training never
# sees. We also **standardise** each feature: subtract its mean and divide by its standard
# deviation, both taken from the training set. To begin with we use two features, the radius and
# texture of the cell nuclei.

# %% tags=["demo"]
raw_train, y_train, raw_test, y_test = split(*tumours())
all_train = add_ones(standardize(raw_train))
all_test = add_ones(standardize(raw_test, like=raw_train))
X_train, X_test = all_train[:, :3], all_test[:, :3]
print(f"{len(y_train)} tumours to train on, {y_train.mean():.0%} malignant; {len(y_test)} to test on")

# %% tags=["demo"]
def tumour_loss(theta: np.ndarray) -> float:
    return logistic_loss(theta, X_train, y_train)


def tumour_gradient(theta: np.ndarray) -> np.ndarray:
    return logistic_gradient(theta, X_train, y_train)


if ready(logistic_loss, logistic_gradient):
    somewhere = np.array([0.3, -0.8, 0.5])
    yours = gradient_check(tumour_loss, tumour_gradient, somewhere)
    spoilt = gradient_check(tumour_loss, lambda theta: 1.01 * tumour_gradient(theta), somewhere)
    print(f"your gradient:          {yours:.0e}\nthe same, 1% too large: {spoilt:.0e}")

# %% [markdown]
# A right gradient agrees to within rounding, and an error of just 1% stands out by many orders of
# magnitude. Below $10^{-6}$, trust it. Above $10^{-3}$, look for the bug.
#
# ## 6. Gradient descent
#
# The gradient points uphill, so take a small step the other way, and repeat:
#
# $$\theta \leftarrow \theta - \varepsilon\,\nabla J(\theta).$$
#
# The number $\varepsilon$ is the **step size**, also called the learning rate.
#
# ### Exercise: `gradient_descent`
#
# Nothing in this rule is particular to logistic regression, so write it for any gradient. The
# argument `gradient` is itself a function: `gradient(theta)` returns $\nabla J$ at `theta`.

# %%
def gradient_descent(gradient: Callable, theta0: np.ndarray, step: float, iterations: int) -> np.ndarray:
    """Start at theta0 and take exactly `iterations` steps downhill.

    gradient: a function of theta alone.
    theta0: (n,), the whole starting vector (not the bias), which must be left unchanged.
    Returns: (n,), the last theta.
    """
    ### BEGIN SOLUTION
    theta = theta0
    for _ in range(iterations):
        theta = theta - step * gradient(theta)
    return theta
    ### END SOLUTION

# %%
check(gradient_descent)

# %% [markdown]
# To watch it work, use the radius alone. Then $\theta$ has two entries, and we can draw the loss as
# a contour map with your first 40 steps on it.
#
# **Predict.** The loss is convex. Which of the step sizes 0.1, 5 and 50 reach the bottom in 40 steps?
#
# - [ ] All three :: Convexity rules out false valleys. It says nothing about how far to step.
# - [ ] 5 and 50 :: A longer step is not always faster: it can cross the valley.
# - [x] Only 5 :: One of the others crawls, and one overshoots.

# %% tags=["demo"]
def radius_loss(theta: np.ndarray) -> float:
    return logistic_loss(theta, X_train[:, :2], y_train)


def radius_gradient(theta: np.ndarray) -> np.ndarray:
    return logistic_gradient(theta, X_train[:, :2], y_train)


def draw_descent(left: plots.Axes, right: plots.Axes, step: float = 5) -> None:
    path = [np.array([2.5, -1.5])]
    for _ in range(40):
        path.append(gradient_descent(radius_gradient, path[-1].copy(), step, 1))
    draw_path(left, np.array(path))
    losses = [radius_loss(theta) for theta in path]
    right.plot(losses, ".-", color=plots.RED)
    right.set(xlabel="iteration", ylabel="loss", ylim=(0, 2.6), title=f"Last loss: {losses[-1]:.3f}")


if ready(logistic_loss, logistic_gradient, gradient_descent):
    draw_path = lesson.loss_landscape(radius_loss)
    slider(draw_descent, panels=2, step=[0.1, 0.3, 1, 2, 5, 10, 20, 30, 50])

# %% [markdown] tags=["reveal"]
# At 0.1 every step helps, but too little. At 50 the path leaps across the valley and back, and never
# settles: the gradient describes the slope only *here*. When training misbehaves, first plot the loss
# against the iteration.

# %% [markdown]
# ## 7. Back to the tumours
#
# Every piece is now yours. Train on radius and texture, starting from $\theta = 0$.

# %% tags=["demo"]
if ready(sigmoid, predict, logistic_loss, logistic_gradient, gradient_descent):
    theta_fit = gradient_descent(tumour_gradient, np.zeros(3), 2.0, 1000)
    print(f"loss before: {tumour_loss(np.zeros(3)):.3f}   after: {tumour_loss(theta_fit):.3f}")
    print("theta:", np.round(theta_fit, 3))

    ax = plots.panels()
    lesson.plot_tumours(ax, X_train[:, 1:], y_train)
    plots.boundary(ax, lambda P: sigmoid(add_ones(P) @ theta_fit), level=0.5, spread=0.5)
    accuracy = np.mean(predict(theta_fit, X_test) == y_test)
    ax.set_title(f"Your decision boundary (test accuracy {accuracy:.1%})")

# %% [markdown]
# The loss starts at $\log 2 = 0.693$, a handy sanity check for any two-class model. The line is
# where your model says 50:50, and the pale band around it is where it is unsure. Both weights are
# positive: larger and more unevenly textured nuclei both point to malignancy, and radius counts more.
#
# A convex loss has a further benefit. Any correct method must find the same minimum, so we can hold
# your result against scikit-learn, which uses a quite different optimiser. (`C=np.inf` switches off
# a penalty that you will meet in assignment 2.) Then we give your code all 30 measurements. That is
# thousands of steps: a moment with a matrix product, but up to a minute with loops.

# %% tags=["demo"]
if ready(sigmoid, predict, logistic_loss, logistic_gradient, gradient_descent):
    from sklearn.linear_model import LogisticRegression

    library = LogisticRegression(C=np.inf, tol=1e-8).fit(X_train[:, 1:], y_train)
    print("yours:       ", np.round(gradient_descent(tumour_gradient, np.zeros(3), 2.0, 1000), 4))
    print("scikit-learn:", np.round(np.append(library.intercept_, library.coef_), 4))

    print("\nAll 30 measurements\n  steps   training loss   test loss   test accuracy   length of theta")
    theta_all = np.zeros(31)
    for done, steps in ((0, 30), (30, 300), (300, 1000), (1000, 3000)):
        theta_all = gradient_descent(
            lambda theta: logistic_gradient(theta, all_train, y_train), theta_all, 5.0, steps - done
        )
        print(
            f"{steps:7d} {logistic_loss(theta_all, all_train, y_train):15.3f}"
            f"{logistic_loss(theta_all, all_test, y_test):12.3f}"
            f"{np.mean(predict(theta_all, all_test) == y_test):16.1%}{np.linalg.norm(theta_all):18.1f}"
        )

# %% [markdown]
# Your few lines agree with the library, and with all the measurements they classify well over nine
# in ten unseen tumours correctly. But look down the columns. The longer we train, the lower the
# training loss, the longer $\theta$, and the *higher* the loss on the test set.
#
# ### Question 2
#
# Suppose that some $\theta$ classifies every training sample correctly, with no score of 0. What happens to
# the decision boundary, and to the training loss, if you double $\theta$? What does that mean for
# gradient descent if it is left running, and why can it make the test loss worse?

# %% [markdown] question="separable_data" points=2
# Doubling $\theta$ doubles every score and changes no sign, so the boundary stays where it is. Every
# training probability moves towards its label, so the training loss falls. The same holds for the
# next doubling, so the loss has no minimum: it approaches 0 while gradient descent makes $\theta$
# ever longer. The model becomes nearly certain about everything. A misclassified test sample
# costs about $|z|$, which grows with $\theta$, so a few confident mistakes drive the test loss up.
#
# Marking:
# - 0.5 points: says that the boundary stays where it is.
# - 0.5 points: explains that the training loss keeps falling, so the weights grow without limit.
# - 1 point: ties the rising test loss to confident mistakes.

# %% tags=["demo"]
review("separable_data")

# %% [markdown]
# ## 8. A problem of your own
#
# So far you were led to each gradient. In real work the loss is often one that nobody has written down
# before. Missing a malignant tumour is worse than a false alarm, say, and the easiest or the oddest
# cases may deserve less weight. Here is such a loss, and the whole derivation is yours.
#
# Type a **key** between quotes: your student number in a class, or any word if you study alone. It
# picks your loss, which the check then shows. Keep the same key when you hand in.

# %%
### BEGIN SOLUTION
key_1 = "worked example"
### END SOLUTION

# %%
check("key_1")

# %% [markdown]
# ### Exercise: `my_logistic_gradient`
#
# Derive $\nabla L$ on paper by the chain rule, as in section 5, and then write it. You will need
# $g'(u) = g(u)\,(1 - g(u))$. The check has no formula either: it measures the slope of your loss.
# An answer that only does the same earns nothing.

# %%
def my_logistic_gradient(theta: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The gradient of your own loss with respect to theta.

    theta: (n,).  X: (m, n).  y: (m,), each 0 or 1.
    Returns: (n,).
    """
    ### BEGIN SOLUTION
    # This key's cost is log(1 - 0.7 log q) / 0.7, whose derivative is -1 / (q (1 - 0.7 log q)).
    s = 2 * y - 1
    u = s * (X @ theta) - 0.25
    log_q = -np.logaddexp(0, -u)
    slopes = -(1 - sigmoid(u)) / (1 - 0.7 * log_q)  # the q of g'(u) has cancelled
    return X.T @ (np.where(y == 1, 4, 1) * slopes * s) / len(y)
    ### END SOLUTION

# %%
check(my_logistic_gradient)

# %% [markdown]
# **Predict.** Your loss weights the malignant tumours more. Compared with the log loss, what will
# training on it give?
#
# - [ ] Fewer mistakes of both kinds :: The features are the same, so the classes overlap as much as
#   before. A weight on one class mainly trades one kind of mistake for the other.
# - [x] Fewer missed tumours, and more false alarms :: Each missed tumour now costs more, so the
#   boundary moves into the benign side.
# - [ ] Fewer false alarms, and more missed tumours :: That is what a larger weight on the benign
#   class would do.

# %% tags=["demo"]
if ready(predict, logistic_loss, logistic_gradient, gradient_descent, my_logistic_gradient):
    my_loss = own_loss("key_1")
    print("               on the training set           on the test set")
    print("trained on    log loss   your loss   missed tumours   false alarms")
    for name, slope in (("log loss", logistic_gradient), ("your loss", my_logistic_gradient)):
        theta = gradient_descent(lambda theta: slope(theta, X_train, y_train), np.zeros(3), 1.0, 1000)
        said = predict(theta, X_test)
        print(
            f"{name:10}{tumour_loss(theta):12.3f}{my_loss(theta, X_train, y_train):12.3f}"
            f"{np.sum(said < y_test):17d}{np.sum(said > y_test):15d}"
        )

# %% [markdown] tags=["reveal"]
# Each model is best by the loss that it was trained on. Choosing a loss is choosing which mistakes
# you mind, and once you have its gradient, the same `gradient_descent` does the rest.

# %% [markdown]
# ## Recap
#
# - Logistic regression passes a linear score through the sigmoid: $p = g(\theta^\top x)$. Its
#   boundary $\theta^\top x = 0$ is flat in the features, whatever features you choose.
# - The log loss is the negative mean log-likelihood. It is convex, and is best computed from the
#   scores, not from the probabilities.
# - Its gradient is the mean of error times feature. Central differences test any gradient.
# - Gradient descent needs a step that is neither too short nor too long. The loss curve shows which.
# - Fitting the training set ever better can make a model worse. Assignment 2 is about the cure.
#
# ## Quiz
#
# A tumour's score rises from 0 to 2. What is multiplied by $e^2$?
#
# - [ ] Its probability :: That would take 0.5 to 3.7.
# - [x] Its odds :: The score is their logarithm.
# - [ ] Its cost :: That rises or falls, depending on the label.
#
# Which sample with $y = 1$ has the error of largest size?
#
# - [x] One with $z = -5$ :: It is sure and wrong: $p - y$ is nearly $-1$.
# - [ ] One with $z = 0$ :: On the boundary, $p - y$ is only $-1/2$.
# - [ ] One with $z = 5$ :: Its $p$ is nearly its label.
#
# You double every feature but the column of ones, and train again to the lowest loss. What changes?
#
# - [ ] The predicted probabilities :: The old scores can still be made, so the lowest loss is the same.
# - [ ] The bias halves :: Its feature is still 1.
# - [x] The weights halve :: That restores every score.
#
# ## Further reading
#
# - James, Witten, Hastie and Tibshirani, *An Introduction to Statistical Learning* (2013), chapter 4:
#   how to read the weights.
# - Bishop, *Pattern Recognition and Machine Learning* (2006), section 4.3: training by Newton's method.
# - Goodfellow, Bengio and Courville, *Deep Learning* (2016), chapter 4: overflow and step sizes.
#
# *The tumour data are the Wisconsin Diagnostic Breast Cancer set of Wolberg, Street and Mangasarian.
# The fish are made up.*
