# %% [markdown]
# # 2. Overfitting and regularisation
#
# A clinic takes ten measurements of each of its diabetes patients, and wants to predict how far the
# disease will have advanced in a year. You are about to build a model that fits the clinic's records
# far better than a simple one does, and is useless on the next patient.
# **How can a better fit make a worse model, and how do we find the right amount of fitting?**
#
# By the end you will be able to
#
# - make a linear model follow curves, and recognise when it has started to follow noise,
# - restrain it with a penalty on its weights, in regression and in classification,
# - say why the bias is spared, and why the penalty is also called weight decay,
# - choose the strength of the penalty by cross-validation, and read a learning curve.
#
# Allow four hours, in two sittings, and a quarter of an hour for the optional section. You need the
# ideas of assignment 1, but none of your code from it.
#
# <!-- points -->
#
# As before, run each `check` as often as you like, and call `hint(name)` when you are stuck.

# %%
import itertools
from collections.abc import Callable

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from lecture_lib import check, hint, own_loss, plots, ready, review, slider
from lecture_lib.data import add_ones, split, standardize
from lecture_lib.lessons import regularization as lesson

# %% [markdown]
# ## 1. Curves from a linear model
#
# Start with a problem where we know the truth. We drop a stone from ten heights and time each fall
# with a stopwatch. Physics says that a fall of $x$ metres takes $0.45\sqrt{x}$ seconds. Our thumb
# adds **noise**: a random error of about 0.12 seconds.
#
# The **target** $y$ is now a real number, not a class, so this is **regression**. In *linear
# regression* the prediction is the score itself, $\theta^\top x_i$, with no sigmoid. As before, $X$
# has $m$ rows and $n$ columns, and the first column is all ones. We judge a model by its typical
# miss, the **root mean square (RMS) error**
#
# $$\sqrt{\frac{1}{m}\sum_{i=1}^{m}\big(\theta^\top x_i - y_i\big)^2},$$
#
# and **least squares** (`np.linalg.lstsq`) finds the $\theta$ that makes it smallest.
#
# "Linear" means linear in $\theta$. The columns of $X$ can be anything that we can compute from the
# height, so both of these are linear models:
#
# $$\theta_0 + \theta_1 x \qquad\text{and}\qquad \theta_0 + \theta_1 x + \theta_2\sqrt{x}.$$

# %% tags=["demo"]
def least_squares(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    return np.linalg.lstsq(X, y)[0]


def rms_error(theta: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    return np.linalg.norm(X @ theta - y) / np.sqrt(len(y))


height, seconds = lesson.drops(10)
new_height, new_seconds = lesson.drops(1000, seed=99)  # for judging only, never for fitting

models = {"1, x": add_ones, "1, x, √x": lambda x: add_ones(np.column_stack([x, np.sqrt(x)]))}
for ax, (name, columns) in zip(plots.panels(2), models.items()):
    theta = least_squares(columns(height), seconds)
    miss = rms_error(theta, columns(new_height), new_seconds)
    title = f"Columns {name}: RMS error {miss:.3f} s on new drops"
    lesson.plot_drops(ax, height, seconds, columns(lesson.HEIGHTS) @ theta, title)

# %% [markdown]
# The noise in a new reading is unpredictable, so no model can do better than about 0.12 s. The
# square-root feature gets there. The straight line is too stiff to follow the truth: it **underfits**.
#
# We knew to try $\sqrt{x}$ because we knew the physics. Usually we do not, and then we reach for a
# family that can imitate any smooth curve, the polynomials:
#
# $$\theta_0 + \theta_1 x + \theta_2 x^2 + \theta_3 x^3 + \dots$$
#
# With several features we also want **cross terms** such as $x_1 x_2$, which let the effect of one
# feature depend on another. A product of features is a **monomial**, and its **degree** is the number
# of factors: $x_1^2 x_2 = x_1 x_1 x_2$ has degree 3. For two features, the monomials up to degree 3 are
#
# $$1, \qquad x_1,\; x_2, \qquad x_1^2,\; x_1 x_2,\; x_2^2, \qquad x_1^3,\; x_1^2 x_2,\; x_1 x_2^2,\; x_2^3.$$
#
# ### Exercise: `polynomial_features`
#
# A monomial is a choice of columns to multiply, in which repeats are allowed and order does not
# matter. Python can list such choices. `itertools.combinations_with_replacement(range(2), 3)` gives
# `(0, 0, 0)`, `(0, 0, 1)`, `(0, 1, 1)` and `(1, 1, 1)`: the last four monomials above.

# %%
def polynomial_features(X: np.ndarray, degree: int) -> np.ndarray:
    """Every monomial of the columns of X, of degree 0 up to and including `degree`.

    X: (m, any number of plain features), with no column of ones.  degree: 0 or more.
    Returns: (m, n), one column for each monomial. The column of ones comes first, and the
    others follow in any order (the same order on every call).
    """
    ### BEGIN SOLUTION
    columns = []
    for factors in range(degree + 1):
        for chosen in itertools.combinations_with_replacement(range(X.shape[1]), factors):
            columns.append(np.prod(X[:, list(chosen)], axis=1))  # a product of nothing is 1
    return np.column_stack(columns)
    ### END SOLUTION

# %%
check(polynomial_features)

# %% [markdown]
# ## 2. Overfitting
#
# Now we can make the model as flexible as we please. From here on $x$ is the height rescaled to run
# from $-1$ to $1$, so that its powers stay of similar size. (In metres, $x^9$ would approach
# $10^{12}$.)

# %% tags=["demo"]
def powers(heights: np.ndarray, degree: int = 9) -> np.ndarray:
    return np.asarray(polynomial_features(lesson.rescaled(heights), degree))


def drop_errors(theta: np.ndarray, degree: int = 9) -> tuple[float, float]:
    """The RMS error on the ten readings, and on the new drops."""
    return rms_error(theta, powers(height, degree), seconds), rms_error(theta, powers(new_height, degree), new_seconds)


def draw_degree(left: plots.Axes, right: plots.Axes, degree: int = 9) -> None:
    theta = by_degree[degree]
    title = f"Degree {degree}: largest coefficient {np.abs(theta).max():.1f}"
    lesson.plot_drops(left, height, seconds, powers(lesson.HEIGHTS, degree) @ theta, title)
    lesson.plot_errors(right, range(10), degree_errors, "degree")
    lesson.mark(right, degree)


if ready(polynomial_features):
    by_degree = [least_squares(powers(height, degree), seconds) for degree in range(10)]
    degree_errors = [drop_errors(theta, degree) for degree, theta in enumerate(by_degree)]
    slider(draw_degree, panels=2, degree=range(10))

# %% [markdown]
# The training error can only fall as the degree rises, since each polynomial includes all the lower
# ones. At degree 9 it is 0: ten coefficients take the curve through all ten readings, and it swings wildly
# in between. The error on new drops is lowest at degree 2 or 3, creeps up, and leaps at 9. This is
# **overfitting**: the model has learnt the accidents of its training set.
#
# It is not just a disease of toy problems. Here are the diabetes patients, with 30% held back as a
# test set. The target runs from 25 to 346, and higher is worse. We standardise the measurements,
# form the monomials, and standardise those too.
#
# **Predict.** Degree 0 predicts the same number for everyone. On the test patients, degree 3 will be
#
# - [ ] better, since it includes degree 0 :: That guarantee holds only for the training error.
# - [ ] about the same :: Least squares does not ignore useless columns. It fits the noise with them.
# - [x] several times worse :: It has nearly one coefficient for each training patient.

# %% tags=["demo"]
raw_train, y_train, raw_test, y_test = split(*lesson.patients())


def patient_features(degree: int) -> tuple[np.ndarray, np.ndarray]:
    """X for the training patients and for the test patients."""
    train, test = (
        np.asarray(polynomial_features(standardize(raw, like=raw_train), degree))[:, 1:]
        for raw in (raw_train, raw_test)
    )
    return add_ones(standardize(train)), add_ones(standardize(test, like=train))


if ready(polynomial_features):
    print(f"{len(y_train)} patients to train on\n\ndegree   columns   training error   test error")
    for degree in range(4):
        X_train, X_test = patient_features(degree)
        theta = least_squares(X_train, y_train)
        print(
            f"{degree:6d}{X_train.shape[1]:10d}"
            f"{rms_error(theta, X_train, y_train):17.1f}{rms_error(theta, X_test, y_test):13.1f}"
        )

# %% [markdown] tags=["reveal"]
# Ten measurements have 286 monomials up to degree 3. The cubic model has by far the best training
# error, and on new patients it misses by about six times as much as a model that ignores the
# measurements. We will come back to rescue it.

# %% [markdown]
# ## 3. A price on two coefficients
#
# Move the slider above once more, and watch the largest coefficient. To wiggle through every reading,
# a polynomial needs huge coefficients that nearly cancel. The first two are innocent: $\theta_0$ lifts
# the curve and $\theta_1$ tilts it, and no values of theirs can make it wiggle. The bends come from
# the higher powers.
#
# So what if large coefficients had a price? Take degree 4, and add a **penalty** on $\theta_3$ and
# $\theta_4$ to the loss:
#
# $$\frac{1}{2m}\sum_{i=1}^{m}\big(\theta^\top x_i - y_i\big)^2 \;+\; 100\,\theta_3^2 + 100\,\theta_4^2.$$
#
# The first term is half the square of the RMS error, so by itself it gives least squares. (The half
# will cancel when we differentiate.) The squares in the penalty matter: a plain $100\,\theta_3$ would
# be a *reward* for making $\theta_3$ hugely negative.
#
# **A ready-made optimiser.** You have written gradient descent, so from now on we borrow SciPy's
# `minimize(loss, theta0)`. It too walks downhill from `theta0`, but it picks its own step sizes, learns
# the curvature of the loss as it goes, and stops when it can gain no more. It returns a record:
# `.x` is the best $\theta$ found, `.fun` is the loss there, and `.success` says whether it converged.
#
# **Predict.** What will the penalised curve look like?
#
# - [ ] A constant :: Only two of the five coefficients have a price.
# - [x] A parabola :: The three free coefficients do all the work.
# - [ ] The same quartic, but lower :: A price shrinks the coefficients that pay it, not the whole curve.

# %% tags=["demo"]
def quartic(heights: np.ndarray) -> np.ndarray:
    return lesson.rescaled(heights) ** np.arange(5)  # 1, x, x², x³, x⁴, in that order


def priced_loss(theta: np.ndarray, price: float) -> float:
    return rms_error(theta, quartic(height), seconds) ** 2 / 2 + price * theta[3] ** 2 + price * theta[4] ** 2


for ax, price in zip(plots.panels(2), (0, 100)):
    result = minimize(priced_loss, np.zeros(5), args=(price,), tol=1e-7)  # args follow theta in each call
    lesson.plot_drops(ax, height, seconds, quartic(lesson.HEIGHTS) @ result.x, f"Price {price} on θ₃ and θ₄")
    print(f"price {price:3d}:  theta =", *(f"{value:z7.3f}" for value in result.x))
print("a parabola: theta =", *(f"{value:7.3f}" for value in least_squares(quartic(height)[:, :3], seconds)))

# %% [markdown] tags=["reveal"]
# At that price $\theta_3$ and $\theta_4$ are not worth having. They shrink to almost 0, and the other
# three become those of the best parabola. We have simplified the model without removing a column. A
# lower price would give something in between: the degree moves in whole steps, but a price is a dial.

# %% [markdown]
# ## 4. The L2 penalty
#
# Among 286 monomials, or the millions of weights in a neural network, we cannot say which are the
# troublemakers. So we charge all of them, and let the data decide which are worth their price:
#
# $$J(\theta) = \underbrace{\frac{1}{2m}\sum_{i=1}^{m}\big(\theta^\top x_i - y_i\big)^2}_{\text{data term}}
# \;+\; \underbrace{\frac{\lambda}{2m}\sum_{j=1}^{n-1}\theta_j^2}_{\text{penalty}}.$$
#
# The number $\lambda \ge 0$ sets the price. In code it is `lam`, because `lambda` is a Python keyword.
# The second sum starts at $j = 1$: **the bias $\theta_0$ is never penalised**, and section 5 shows why.
# The penalty is divided by $m$, so the more samples we have, the less say it gets.
#
# Restraining a model so that it does better on new data is called **regularisation**. This kind is
# **L2 regularisation**, after the mathematician's name for the ordinary length of a vector, and least
# squares with an L2 penalty is **ridge regression**.
#
# One price for all is fair only if the columns are of similar size. Measure a feature in millimetres
# instead of metres, and its weight becomes 1000 times smaller and all but escapes the penalty. That is
# why we scale the features first.
#
# ### Exercise: `ridge_loss`

# %%
def ridge_loss(theta: np.ndarray, X: np.ndarray, y: np.ndarray, lam: float) -> float:
    """J(theta): the squared errors over 2m, plus lam/(2m) times the squared weights.

    theta: (n,); theta[0] is the bias.  X: (m, n), with its column of ones.  y: (m,).  lam: 0 or more.
    Returns: one number.
    """
    ### BEGIN SOLUTION
    m = len(y)
    errors = X @ theta - y
    penalty = lam / (2 * m) * np.sum(theta[1:] ** 2)
    return np.sum(errors**2) / (2 * m) + penalty
    ### END SOLUTION

# %%
check(ridge_loss)

# %% [markdown]
# To see the two terms pull against each other, fit a straight line to the drops. Hold the bias at its
# best value, and vary the slope $\theta_1$.

# %% tags=["demo"]
if ready(ridge_loss):
    X_line, slopes = add_ones(lesson.rescaled(height)), np.linspace(-0.3, 1.2, 301)
    ax = plots.panels()
    for lam in (0, 2, 10, 50):
        losses = [ridge_loss(np.array([seconds.mean(), slope]), X_line, seconds, lam) for slope in slopes]
        ax.plot(slopes, losses, "o-", markevery=[np.argmin(losses)], label=f"λ = {lam}")
    ax.set(xlabel="slope θ₁", ylabel="loss", ylim=(0, 0.4), title="Your loss, with its lowest point marked")
    ax.legend(loc="lower left")

# %% [markdown]
# All agree at a slope of 0, where there is nothing to pay. The data term wants a slope near 0.8 and
# the penalty wants 0. The minimum is a compromise that slides towards 0 without ever reaching it.
#
# ### Exercise: `ridge_gradient`
#
# To minimise over many weights we want the gradient. Call $e_i = \theta^\top x_i - y_i$ the **error**
# on sample $i$. By the chain rule, the derivative of $e_i^2/2$ with respect to $\theta_j$ is
# $e_i\,x_{ij}$: error times feature, just as in logistic regression. The rest is yours. Differentiate
# the penalty, and mind which $\theta_j$ it contains.
#
# Use matrix products, not loops: later cells call your losses and gradients thousands of times.

# %%
def ridge_gradient(theta: np.ndarray, X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    """The gradient of ridge_loss with respect to theta.

    theta: (n,), which must be left unchanged.  X: (m, n).  y: (m,).  lam: 0 or more.
    Returns: (n,).
    """
    ### BEGIN SOLUTION
    m = len(y)
    gradient = X.T @ (X @ theta - y) / m
    gradient[1:] += lam / m * theta[1:]
    return gradient
    ### END SOLUTION

# %%
check(ridge_gradient)

# %% [markdown]
# So far `minimize` had to measure slopes by finite differences. Hand it your gradient as `jac` and it
# is faster and more exact. `method="L-BFGS-B"` picks an algorithm that copes with thousands of weights,
# and `tol` says how small a gain is not worth another step. The cell below shows the pattern, which is
# worth remembering: later assignments use it too.
#
# Now return to degree 9, and keep all ten coefficients. Since $\lambda$ matters by its order of
# magnitude, we try powers of ten.
#
# **Predict.** What will the curve become at the slider's largest $\lambda$?
#
# - [x] A level line through the readings :: The weights are crushed, but the bias is free.
# - [ ] A level line at 0 :: That needs every coefficient to be 0. Do they all pay?
# - [ ] The best sloping line :: The slope $\theta_1$ pays the same price as the higher powers.

# %% tags=["demo"]
def fit_ridge(X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    start = np.zeros(X.shape[1])
    return minimize(ridge_loss, start, args=(X, y, lam), jac=ridge_gradient, method="L-BFGS-B", tol=1e-12).x


def draw_ridge(left: plots.Axes, right: plots.Axes, lam: float = 0.1) -> None:
    theta = by_lam[lam]
    title = f"Degree 9, λ = {lam:g}: largest weight {np.abs(theta[1:]).max():.2f}"
    lesson.plot_drops(left, height, seconds, powers(lesson.HEIGHTS) @ theta, title)
    lesson.plot_errors(right, np.log10(list(by_lam)), lam_errors, "log₁₀ λ")
    lesson.mark(right, np.log10(lam))


if ready(polynomial_features, ridge_loss, ridge_gradient):
    by_lam = {10.0**power: fit_ridge(powers(height), seconds, 10.0**power) for power in range(-7, 5)}
    lam_errors = [drop_errors(theta) for theta in by_lam.values()]
    slider(draw_ridge, panels=2, lam=by_lam)

# %% [markdown] tags=["reveal"]
# With a tiny $\lambda$ the wiggles are back. Around 0.1 the same ten coefficients draw a calm curve
# close to the truth. A very large $\lambda$ underfits, and only the prediction $\theta_0$ is left. It
# goes where $\partial J/\partial\theta_0 = 0$, which is where the errors sum to zero: at the mean of
# the targets.

# %% [markdown]
# ## 5. Why the bias is spared
#
# Suppose that nobody reset the stopwatch, so that every reading is 10 seconds too long. Nothing about
# falling stones has changed. A sensible method should draw the same curve, 10 seconds higher.
#
# Let us try it with the line $\theta_0 + \theta_1 x$, once with the bias spared and once with it
# penalised. For the second, we trick your functions: a column of zeros in front takes the free place,
# and the column of ones is charged like any other.
#
# **Predict.** What will penalising the bias do to the line?
#
# - [ ] Flatten it :: The slope pays the same in both fits, and $x$ is centred, so the bias cannot affect it.
# - [x] Lower it :: The bias is now the largest coefficient by far, and it is pulled towards 0.
# - [ ] Almost nothing :: The price grows with the square of a coefficient, and this one is about 11.

# %% tags=["demo"]
if ready(ridge_loss, ridge_gradient):
    X_line, X_curve = add_ones(lesson.rescaled(height)), add_ones(lesson.rescaled(lesson.HEIGHTS))
    spared = fit_ridge(X_line, seconds + 10, lam=2)
    charged = fit_ridge(np.column_stack([np.zeros(10), X_line]), seconds + 10, lam=2)[1:]
    for ax, name, theta in zip(plots.panels(2), ("spared", "penalised"), (spared, charged)):
        title = f"Bias {name}: θ₀ = {theta[0]:.2f}, θ₁ = {theta[1]:.2f}"
        lesson.plot_drops(ax, height, seconds + 10, X_curve @ theta, title, start=10)
    print("With the stopwatch reset and the bias spared: theta =", np.round(fit_ridge(X_line, seconds, lam=2), 2))

# %% [markdown] tags=["reveal"]
# When it is spared, the bias takes up exactly the 10 seconds and the slope does not change. When it is
# penalised, the whole line is dragged towards 0 and passes below every reading.
#
# The weights say how strongly the prediction reacts to the features, and strong reactions are what let
# a model chase noise. The bias only says where the zero of the scale lies. Shrinking it makes the model
# no simpler, just wrong.

# %% [markdown]
# ## 6. Weight decay
#
# What does the penalty do to a step of gradient descent? Write $d_j$ for entry $j$ of the gradient of
# the data term alone, and $\varepsilon$ for the step size. For a weight ($j \ge 1$) the step is
#
# $$\theta_j \leftarrow \theta_j - \varepsilon\Big[d_j + \frac{\lambda}{m}\theta_j\Big].$$
#
# Collect the terms in $\theta_j$, and you will find that it says: *shrink each weight by a factor a
# little below 1, then take the ordinary step.* Hence the other name of the L2 penalty, **weight decay**.
# Every weight leaks away, unless the data keep topping it up.
#
# ### Exercise: `weight_decay_step`
#
# Find that factor, and work out the step for the bias too.

# %%
def weight_decay_step(theta: np.ndarray, data_gradient: np.ndarray, step: float, lam: float, m: int) -> np.ndarray:
    """One step of gradient descent with the L2 penalty, which spares the bias theta[0].

    theta: (n,).  data_gradient: (n,), the gradient d of the data term at theta, already a mean
    over the m samples. Leave both arrays unchanged.
    Returns: (n,), the next theta.
    """
    ### BEGIN SOLUTION
    factors = np.full(len(theta), 1 - step * lam / m)
    factors[0] = 1
    return factors * theta - step * data_gradient
    ### END SOLUTION

# %%
check(weight_decay_step)

# %% [markdown]
# Start from the wild polynomial of degree 9 that passes through every reading, and take 3000 of your
# steps. Every error starts at 0, so at first only the decay acts.

# %% tags=["demo"]
if ready(polynomial_features, ridge_loss, ridge_gradient, weight_decay_step):
    X_drops = powers(height)
    path = [least_squares(X_drops, seconds)]
    for _ in range(3000):
        d = np.asarray(ridge_gradient(path[-1], X_drops, seconds, 0.0))
        path.append(np.asarray(weight_decay_step(path[-1].copy(), d, 0.5, 0.1, len(seconds))))

    left, right = plots.panels(2)
    left.plot(np.array(path)[:1001, 1:], color=plots.BLUE, linewidth=1)
    left.set(xlabel="step", ylabel="weight", title="The nine weights over the first 1000 steps, λ = 0.1")
    lesson.plot_drops(right, height, seconds, powers(lesson.HEIGHTS) @ path[-1], "After 3000 steps")
    print(f"Largest difference from what minimize finds: {np.abs(path[-1] - fit_ridge(X_drops, seconds, 0.1)).max():.0e}")

# %% [markdown]
# The huge weights drain away, because the data gain too little from them to keep them up. What remains
# is the model that `minimize` found. Penalty and decay are one method, described in two ways.
#
# ### Question 1
#
# A friend's program has lost a pair of brackets, and updates each weight by
#
# $$\theta_j \leftarrow \theta_j - \varepsilon\,d_j + \frac{\lambda}{m}\theta_j.$$
#
# Take $\varepsilon = 0.1$, $\lambda = 5$ and $m = 100$, and a weight that starts at 1 and that the data
# do not care about ($d_j = 0$ throughout). What is it after 100 steps of this rule, and after 100 steps
# of the right one? Your friend sees the trouble and suggests a smaller step size. Will that cure it?

# %% [markdown] question="lost_brackets" points=2
# The friend's rule multiplies the weight by $1 + \lambda/m = 1.05$ at every step, which gives
# $1.05^{100} \approx 130$. The right rule multiplies it by $1 - \varepsilon\lambda/m = 0.995$, which
# gives about 0.61. A smaller step cures nothing: the faulty term has the wrong sign and is not
# multiplied by $\varepsilon$, so the weight grows by 5% a step whatever the step size is. The term
# must go inside the bracket that $-\varepsilon$ multiplies.
#
# Marking:
# - 1 point: finds growth to about 130, against decay to about 0.6.
# - 1 point: explains that a smaller step cannot help, as the growth factor has no $\varepsilon$.

# %% tags=["demo"]
review("lost_brackets")

# %% [markdown]
# **A good place to stop.** When you come back, click here and choose Run > Run All Above Selected Cell.
#
# ## 7. Regularised logistic regression
#
# Classifiers overfit too. Give logistic regression polynomial features, and its probability is the
# sigmoid $g$ of a *whole* polynomial, such as
#
# $$p = g\big(\theta_0 + \theta_1 x_1 + \theta_2 x_1^2 + \theta_3 x_1^2 x_2 + \theta_4 x_1 x_2^2 + \dots\big).$$
#
# The boundary, where that polynomial is 0, can bend around single samples. And we saw at the end of
# assignment 1 that even a flat boundary can go wrong, when the weights grow and the model becomes too
# sure of itself. The same penalty treats both ills: $J$ is now the mean log loss, plus the penalty of
# section 4.
#
# ### Exercise: `regularized_logistic_loss`
#
# A sample with score $z = \theta^\top x$ costs $-\log g(z)$ if its label is 1, and $-\log(1 - g(z))$ if
# it is 0. Large scores round $g(z) = 1/(1 + e^{-z})$ to 0 or 1, so first rewrite each cost in the form
# $\log(1 + e^{a})$, which is `np.logaddexp(0, a)`.

# %%
def regularized_logistic_loss(theta: np.ndarray, X: np.ndarray, y: np.ndarray, lam: float) -> float:
    """The mean log loss, plus lam/(2m) times the squared weights.

    theta: (n,); theta[0] is the bias.  X: (m, n).  y: (m,), each 0 or 1.  lam: 0 or more.
    Returns: one number, which is exact even for scores as large as ±1000.
    """
    ### BEGIN SOLUTION
    m = len(y)
    z = X @ theta
    costs = y * np.logaddexp(0, -z) + (1 - y) * np.logaddexp(0, z)
    penalty = lam / (2 * m) * np.sum(theta[1:] ** 2)
    return np.mean(costs) + penalty
    ### END SOLUTION

# %%
check(regularized_logistic_loss)

# %% [markdown]
# ### Exercise: `regularized_logistic_gradient`
#
# The gradient of a sum is the sum of the gradients. You derived that of the log loss in assignment 1,
# and that of the penalty in section 4. For the sigmoid, use SciPy's `expit(z)`, already imported.

# %%
def regularized_logistic_gradient(theta: np.ndarray, X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    """The gradient of regularized_logistic_loss with respect to theta.

    theta: (n,), which must be left unchanged.  X: (m, n).  y: (m,), each 0 or 1.  lam: 0 or more.
    Returns: (n,).
    """
    ### BEGIN SOLUTION
    m = len(y)
    gradient = X.T @ (expit(X @ theta) - y) / m
    gradient[1:] += lam / m * theta[1:]
    return gradient
    ### END SOLUTION

# %%
check(regularized_logistic_gradient)

# %% [markdown]
# Here are 178 Italian wines. Can two chemical measurements tell whether a wine was made from the
# Grignolino grape? We train on half of them, with all 28 monomials up to degree 6. To measure a fitted
# model we use the plain log loss, with $\lambda = 0$: the penalty is a means of training, not a part of
# how wrong the predictions are.

# %% tags=["demo"]
def fit_logistic(X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    loss, gradient, start = regularized_logistic_loss, regularized_logistic_gradient, np.zeros(X.shape[1])
    return minimize(loss, start, args=(X, y, lam), jac=gradient, method="L-BFGS-B", tol=1e-12).x


def log_loss(theta: np.ndarray, X: np.ndarray, y: np.ndarray) -> float:
    return regularized_logistic_loss(theta, X, y, 0.0)


def sextic(P: np.ndarray) -> np.ndarray:
    return np.asarray(polynomial_features(P, 6))


def draw_wines(left: plots.Axes, right: plots.Axes, lam: float = 1e-6) -> None:
    draw_map(left, wine_fits[lam])
    left.set_title(f"The training wines, λ = {lam:g}")
    lesson.plot_errors(right, np.log10(list(wine_fits)), list(wine_losses.values()), "log₁₀ λ", "log loss", "other wines")
    lesson.mark(right, np.log10(lam))
    right.set(ylim=(0, 1.5), title="Training {:.2f}, other wines {:.2f}".format(*wine_losses[lam]))


if ready(polynomial_features, regularized_logistic_loss, regularized_logistic_gradient):
    wine, grape, other_wine, other_grape = split(*lesson.wines(), held_out=0.5)
    wine_fits = {10.0**power: fit_logistic(sextic(wine), grape, 10.0**power) for power in range(-6, 2)}
    wine_losses = {
        lam: (log_loss(theta, sextic(wine), grape), log_loss(theta, sextic(other_wine), other_grape))
        for lam, theta in wine_fits.items()
    }
    draw_map = lesson.wine_map(sextic, wine, grape)
    slider(draw_wines, panels=2, lam=wine_fits)

# %% [markdown]
# The smallest $\lambda$ wins on the training wines, with a contorted boundary that reaches out for single
# bottles. Its colours are strong right up to the line: it is sure of itself almost everywhere, and its loss on
# the other wines is off the chart.
#
# From 0.1 to 1 the boundary is one smooth curve, with a pale band of honest doubt, and the other wines do
# best. At 10 the whole map fades and both losses rise. It is the same U as in regression.
#
# ### Question 2
#
# Suppose that 40% of the training wines are Grignolino, and let $\lambda$ grow without limit, far beyond
# the slider. What probability does the model then give to a wine, what is $\theta_0$, and which label
# does it predict? Justify your answer with the gradient. What probability would it give if the bias
# were penalised too?

# %% [markdown] question="very_large_penalty" points=2
# All the weights go to 0, so every wine gets the same probability $p = g(\theta_0)$. The bias has no
# penalty, so it settles where its derivative, the mean of $p - y_i$, is 0. That makes $p = 0.4$, the
# share of Grignolino, and $\theta_0 = \log(0.4/0.6) \approx -0.41$. Every wine is labelled 0. If the
# bias were penalised it would go to 0 as well, and every wine would get $p = 0.5$: the model could not
# even learn which class is the commoner.
#
# Marking:
# - 0.5 points: finds $p = 0.4$ and $\theta_0 \approx -0.41$.
# - 0.5 points: says that every wine is labelled 0.
# - 0.5 points: derives $p$ from a zero derivative for the bias.
# - 0.5 points: finds $p = 0.5$ when the bias is penalised too.

# %% tags=["demo"]
review("very_large_penalty")

# %% [markdown]
# ## 8. Choosing λ by cross-validation
#
# A setting such as $\lambda$ or the degree, which is fixed before training, is a **hyperparameter**.
# How do we choose one? Not by the training error, which always votes for $\lambda = 0$. And not by the
# test set, although our sliders have been peeking at one. The winner of many tries wins partly by luck,
# so its test error would flatter it, and we would have no fresh data left to find that out.
#
# So we hold out a part of the *training* set to choose with: a **validation set**. With a few hundred
# samples that is painful, since a small one is noisy and a large one leaves little to train on.
# **$k$-fold cross-validation** lets every sample serve both purposes:
#
# 1. Deal the training samples at random into $k$ groups of nearly equal size, called **folds**.
# 2. For each fold, train on all the *other* folds, and measure the error on this one.
# 3. Take the mean of the $k$ errors.
#
# Five and ten are the usual values of $k$. The dealing must be random because data often come sorted.
# The wines, for example, are listed grape by grape, so a block of neighbours is no fair sample.
#
# ### Exercise: `assign_folds`
#
# `rng` is a NumPy random generator. `rng.permutation(a)` returns a shuffled copy of the array `a`.

# %%
def assign_folds(m: int, k: int, rng: np.random.Generator) -> np.ndarray:
    """Deal m samples at random into k folds, whose sizes differ by at most 1.

    k: from 2 to m; it need not divide m.  rng: the source of all the randomness.
    Returns: (m,) integers. Entry i is the fold of sample i, from 0 to k - 1.
    """
    ### BEGIN SOLUTION
    return rng.permutation(np.arange(m) % k)
    ### END SOLUTION

# %%
check(assign_folds)

# %% tags=["demo"]
if ready(assign_folds):
    lesson.plot_folds(plots.panels(figsize=(7, 2.6)), np.asarray(assign_folds(23, 5, np.random.default_rng(0))))

# %% [markdown]
# Three folds have five samples and two have four. Each column has one orange cell: a sample is trained
# on four times, and is predicted once, by a model that has not seen it.
#
# ### Exercise: `cross_validate`
#
# Write steps 2 and 3 for any model. The arguments `fit` and `error` are functions, like `fit_ridge` and
# `rms_error` above. A comparison such as `folds == 2` gives an array of True and False that can pick
# rows, as in `X[folds == 2]`.

# %%
def cross_validate(fit: Callable, error: Callable, X: np.ndarray, y: np.ndarray, folds: np.ndarray, lam: float) -> float:
    """The mean over the folds of the error on that fold, after training on all the others.

    fit(X, y, lam) returns a theta.  error(theta, X, y) returns a number.
    X: (m, n).  y: (m,).  folds: (m,) integers from 0 to k - 1, each of which occurs.
    Returns: one number. Every fold counts equally, whatever its size.
    """
    ### BEGIN SOLUTION
    errors = []
    for fold in np.unique(folds):
        held = folds == fold
        theta = fit(X[~held], y[~held], lam)
        errors.append(error(theta, X[held], y[held]))
    return np.mean(errors)
    ### END SOLUTION

# %%
check(cross_validate)

# %% [markdown]
# Now for the rescue of the cubic model of the patients. We try a range of $\lambda$, on the same folds
# so that the contest is fair, and choose the one with the lowest cross-validation error. Then we train
# once more, on *all* the training patients, and only then open the test set.
#
# That makes over a hundred fits, so we take a shortcut. The ridge gradient is linear in $\theta$, so
# setting it to 0 gives linear equations, which NumPy solves at once.

# %% tags=["demo"]
def solve_ridge(X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    prices = np.diag([0] + [lam] * (X.shape[1] - 1))
    return np.linalg.solve(X.T @ X + prices, X.T @ y)


if ready(polynomial_features, assign_folds, cross_validate):
    folds = np.asarray(assign_folds(len(y_train), 5, np.random.default_rng(0)), dtype=int)
    lams = np.logspace(0, 5, 11)
    for ax, degree in zip(plots.panels(2, sharey=True), (3, 1)):
        X_train, X_test = patient_features(degree)
        validation = [cross_validate(solve_ridge, rms_error, X_train, y_train, folds, lam) for lam in lams]
        best = lams[np.argmin(validation)]
        theta = solve_ridge(X_train, y_train, best)
        print(
            f"degree {degree}: chose lam = {best:3.0f}, with cross-validation error {min(validation):.1f};"
            f" test error {rms_error(theta, X_test, y_test):.1f}"
        )
        training = [rms_error(solve_ridge(X_train, y_train, lam), X_train, y_train) for lam in lams]
        errors = np.column_stack([training, validation])
        lesson.plot_errors(ax, np.log10(lams), errors, "log₁₀ λ", "RMS error", "cross-validation")
        lesson.mark(ax, np.log10(best))
        ax.set_title(f"The patients, degree {degree}")

# %% [markdown]
# Cross-validation finds the bottom of the U without touching the test set, and the test error falls
# from over 400 to about 55. (The exact figures depend on how your function dealt the folds.)
#
# The right panel adds a sobering note. The plain model of degree 1 needs hardly any penalty, and does a
# little better still. Regularisation makes a flexible model *safe*. It cannot find curves that 309
# noisy records do not show. So begin with a simple linear model, and make anything fancier beat it in
# validation.
#
# One shortcut deserves a confession. We standardised with the whole training set, so each held-out fold
# had a small say in the scaling. Strictly, whatever is learnt from data belongs inside `fit`.
#
# ## 9. Learning curves
#
# When a model disappoints, should you change the model or collect more data? A **learning curve** helps
# you to decide. It shows the training error and the error on new samples against the size $m$ of the
# training set. We return to the stones, where drops are free and we know the noise floor. Each point is
# the mean of 30 experiments.
#
# **Predict.** As $m$ grows, what does the *training* error tend to do?
#
# - [ ] Fall, as the model learns more :: The model gets better, but it also has more points to satisfy.
# - [ ] Stay at the noise floor :: With few points a model can fit the noise too, and get below the floor.
# - [x] Rise, and level off :: A few points are easier to fit than many.

# %% tags=["demo"]
def learning_point(m: int, degree: int, lam: float) -> np.ndarray:
    """The training error and the error on new drops, averaged over 30 training sets of size m."""
    X_new, errors = powers(new_height, degree), []
    for seed in range(30):
        heights, y = lesson.drops(m, seed)
        X = powers(heights, degree)
        theta = solve_ridge(X, y, lam) if lam else least_squares(X, y)
        errors.append([rms_error(theta, X, y), rms_error(theta, X_new, new_seconds)])
    return np.mean(errors, axis=0)


if ready(polynomial_features):
    counts = [10, 12, 15, 20, 30, 50, 100]
    for ax, (degree, lam) in zip(plots.panels(3, sharey=True), [(1, 0), (9, 0), (9, 0.1)]):
        ax.axhline(lesson.NOISE, color=plots.GREY, linestyle="dashed", linewidth=1, label="noise floor")
        lesson.plot_errors(ax, counts, [learning_point(m, degree, lam) for m in counts], "training samples m")
        ax.set_title(f"Degree {degree}, λ = {lam}")

# %% [markdown] tags=["reveal"]
# With more points the model can fit less of their noise. So the training error tends to rise, while
# the error on new drops falls to meet it.

# %% [markdown]
# Look at two things: the gap between the curves, and the level at which they meet.
#
# - **Left, underfitting.** The gap closes early, but above the floor. The model makes the same mistake
#   whichever sample it is trained on. Statisticians call this *high bias* (no relation of $\theta_0$).
# - **Middle, overfitting.** With few samples the gap is wide. The fit depends on the luck of the sample,
#   which is called *high variance*. As data arrive, both curves close in on the floor.
# - **Right, regularised.** The penalty accepts a little of the first fault to remove much of the second.
#   It helps most where data are scarce.
#
# ### Question 3
#
# Two teams predict house prices by ridge regression, and both need an RMS error below 20 (thousand
# euros), which a rival has shown to be possible. Team A has a training error of 8 and a cross-validation
# error of 35. Team B has 33 and 35. Each can collect more houses, add features, raise $\lambda$ or lower
# $\lambda$. Which two would you advise for each team, and why is one team wasting its money if it collects
# more houses?

# %% [markdown] question="more_data_or_not" points=2
# Team A has a wide gap, so it overfits: it should raise $\lambda$ or collect more houses. Team B has
# almost no gap and a high error, so it underfits: it should add features or lower $\lambda$. More houses
# are wasted on B. They bring the two errors together, but tend to raise the training error, and B's is
# already 33. Its curves will meet near 34, far above 20.
#
# Marking:
# - 0.5 points: advises team A to raise $\lambda$ or collect more houses.
# - 0.5 points: advises team B to add features or lower $\lambda$.
# - 1 point: argues that more data mainly closes the gap, and B has none left to close.
#
# Accept the remark that more data at a fixed $\lambda$ also weakens the penalty, which lowering
# $\lambda$ does for free.

# %% tags=["demo"]
review("more_data_or_not")

# %% [markdown]
# ## 10. The same models in scikit-learn (optional)
#
# Every library scales its penalty in its own way. To translate, use the fact that multiplying a loss by
# a positive constant does not move its minimum. Write $\|w\|^2$ for $\sum_{j \ge 1}\theta_j^2$.
#
# | Model | scikit-learn minimises | That is our $J$ times | So |
# |:--|:--|:--|:--|
# | `Ridge` | sum of squared errors $+$ `alpha` $\cdot\,\Vert w\Vert^2$ | $2m$ | `alpha` $= \lambda$ |
# | `LogisticRegression` | $C\,\cdot$ sum of log losses $+\ \frac{1}{2}\Vert w\Vert^2$ | $m/\lambda$ | `C` $= 1/\lambda$ |
#
# Mind that $C$ multiplies the *data* term, so a large $C$ is a weak penalty. That is why `C=np.inf`
# switched it off in assignment 1. The default is `C=1`: scikit-learn regularises unless you tell it not
# to. Both models add the bias themselves and spare it, so they take $X$ without its column of ones.
#
# (Many texts, and assignments 3 and 4, write the penalty as $\frac{\lambda}{2}\|w\|^2$ with no $m$. The
# same argument then gives $C = 1/(m\lambda)$.)
#
# We finish with the business that assignment 1 left open. With all 30 measurements of the tumours, the
# test loss grew worse the longer we trained. Let your cross-validation choose a penalty.

# %% tags=["demo"]
if ready(regularized_logistic_loss, regularized_logistic_gradient, assign_folds, cross_validate):
    from sklearn.linear_model import LogisticRegression

    from lecture_lib.data import tumours

    cells, malignant, test_cells, test_malignant = split(*tumours())
    X_cells, X_test_cells = add_ones(standardize(cells)), add_ones(standardize(test_cells, like=cells))
    folds = np.asarray(assign_folds(len(malignant), 5, np.random.default_rng(0)), dtype=int)
    lams = [0.1, 0.3, 1, 3, 10, 30]
    best = lams[np.argmin([cross_validate(fit_logistic, log_loss, X_cells, malignant, folds, lam) for lam in lams])]

    library = LogisticRegression(C=1 / best, tol=1e-10, max_iter=1000).fit(X_cells[:, 1:], malignant)
    gap = np.abs(fit_logistic(X_cells, malignant, best) - np.append(library.intercept_, library.coef_)).max()
    print(f"Largest difference from LogisticRegression: {gap:.0e}")
    print("\n                 lam   training loss   test loss   length of theta")
    for name, lam in (("almost none", 1e-4), ("your choice", best)):
        theta = fit_logistic(X_cells, malignant, lam)
        print(
            f"{name}{lam:9g}{log_loss(theta, X_cells, malignant):16.3f}"
            f"{log_loss(theta, X_test_cells, test_malignant):12.3f}{np.linalg.norm(theta):18.1f}"
        )

# %% [markdown]
# With `C` $= 1/\lambda$ your model is the library's. And the tumours tell this assignment's story in
# two lines: a worse fit to the training set, far smaller weights, and a far better model.
#
# ## 11. A problem of your own
#
# Suppose that your thumb slips, and one reading is a whole second late. Squaring gives that one error
# more say than all the others together. A **robust** loss charges less for large errors. Your key picks
# one, and a new penalty to go with it. Type your student number or any word, and keep it when you hand in.

# %%
### BEGIN SOLUTION
key_2 = "worked example"
### END SOLUTION

# %%
check("key_2")

# %% [markdown]
# ### Exercise: `my_robust_gradient`
#
# Derive the gradient of your $J$ on paper, one term at a time. Finite differences earn nothing.

# %%
def my_robust_gradient(theta: np.ndarray, X: np.ndarray, y: np.ndarray, lam: float) -> np.ndarray:
    """The gradient of your own loss with respect to theta.

    theta: (n,); theta[0] is the bias.  X: (m, n).  y: (m,).  lam: 0 or more.
    Returns: (n,).
    """
    ### BEGIN SOLUTION
    # This key's cost has the derivative tanh(u), and its penalty sums t² / (2 + t²) over the weights.
    gradient = 0.1 * X.T @ np.tanh((X @ theta - y) / 0.1)
    gradient[1:] += lam * 4 * theta[1:] / (2 + theta[1:] ** 2) ** 2
    return gradient / len(y)
    ### END SOLUTION

# %%
check(my_robust_gradient)

# %% tags=["demo"]
if ready(polynomial_features, ridge_loss, ridge_gradient, my_robust_gradient):
    slipped = seconds + (np.arange(10) == 5)  # the sixth reading is a second late
    ridge = fit_ridge(powers(height), slipped, 0.1)
    robust = minimize(own_loss("key_2"), ridge, args=(powers(height), slipped, 0.1), jac=my_robust_gradient, tol=1e-8).x
    for ax, name, theta in zip(plots.panels(2), ("Ridge", "Your loss"), (ridge, robust)):
        title = f"{name}: RMS error {drop_errors(theta)[1]:.3f} s on new drops"
        lesson.plot_drops(ax, height, slipped, powers(lesson.HEIGHTS) @ theta, title)

# %% [markdown]
# Your curve is drawn less towards the slip, and does better on new drops. The gradient says why. In
# ridge regression a sample pulls in proportion to its error, but your $\ell'$ puts a limit on the pull.
#
# ## Recap
#
# - New features, such as monomials or a square root, let a linear model draw curves. With too many for
#   the data it overfits: the training error falls while the error on new samples rises.
# - The L2 penalty $\frac{\lambda}{2m}\sum_{j \ge 1}\theta_j^2$ puts a price on large weights. Too small
#   a $\lambda$ overfits and too large a one underfits. Scale the features, and spare the bias.
# - In gradient descent the penalty is weight decay: shrink by $1 - \varepsilon\lambda/m$, then step.
# - Fit $\theta$ on the training set, choose hyperparameters by validation, and open the test set last.
# - A learning curve with a wide gap means overfitting. One that levels off too high means underfitting.
# - `minimize(loss, theta0, args=..., jac=gradient)` trains any model whose smooth loss and gradient you
#   can write. Assignment 3 moves on to ten classes.

# %% [markdown]
# ## Quiz
#
# You try 50 values of $\lambda$, and report the lowest test error. That figure is probably
#
# - [x] too low :: The winner won partly by luck on those very samples.
# - [ ] fair :: No weight was fitted to the test set, but something else was.
# - [ ] too high :: Which way does taking the least of 50 noisy figures push?

# %% [markdown]
# From assignment 1: you double all of $\theta$ in a logistic model. What changes?
#
# - [ ] The boundary :: A score of 0 is still 0 when doubled.
# - [ ] Nothing :: The sigmoid depends on the size of the score, not just its sign.
# - [x] How sure it is :: The probabilities move away from 1/2. This is what the penalty restrains.

# %% [markdown]
# From assignment 1: under gradient descent, a convex training loss jumps up and down. You need
#
# - [ ] more steps :: The same steps will go on jumping.
# - [x] a shorter step :: Each step overshoots the bottom of the valley.
# - [ ] more data :: The loss is computed exactly, on the same samples each time. It is not noisy.

# %% [markdown]
# ## Further reading
#
# - James, Witten, Hastie and Tibshirani, *An Introduction to Statistical Learning* (2013), chapters 5
#   and 6: cross-validation, and the lasso, a penalty that sets weights to exactly 0.
# - Bishop, *Pattern Recognition and Machine Learning* (2006), chapter 3: the penalty as a prior belief.
# - Goodfellow, Bengio and Courville, *Deep Learning* (2016), chapter 7: early stopping, dropout and
#   other ways to regularise.
#
# *The diabetes data are from Efron, Hastie, Johnstone and Tibshirani, the wines from Forina and
# colleagues, and the tumours from Wolberg, Street and Mangasarian. The stopwatch readings are made up.*
