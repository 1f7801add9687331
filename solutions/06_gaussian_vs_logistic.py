# %% [markdown]
# # 6. Gaussian classifiers against logistic regression
#
# Three wines are made in the same corner of Italy: Barolo, Grignolino and Barbera. A bottle has lost
# its label, and a chemist has measured what is in it. **Which wine is it?**
#
# Every classifier so far has searched for a boundary between the classes. A wine taster does no such
# thing. She knows what each wine is *like*, and asks which of them could best have produced the glass
# in front of her. In this assignment you build that kind of classifier, and then find out by
# experiment whether it is the better way. By the end you will be able to
#
# - turn descriptions of the classes into a decision, with Bayes' rule,
# - read a covariance matrix, and compute with the Gaussian density in any number of dimensions,
# - fit a classifier in one pass with no gradient descent, and say when its boundary is curved and
#   when it is flat,
# - rescue a covariance that was estimated from too few samples,
# - compare two classifiers fairly, and say no more than the comparison shows.
#
# Allow about four hours, in two sittings, and more for the optional section 9. You need assignments 1
# to 3. The probability and the linear algebra are explained as they come.
#
# <!-- points -->

# %%
import numpy as np

from lecture_lib import check, hint, image_plots, own_loss, plots, ready, review, slider
from lecture_lib.data import add_ones, split, standardize
from lecture_lib.images import load_images, principal_components
from lecture_lib.lessons import gaussian as lesson

# %% [markdown]
# We have 13 measurements of each of 178 wines, and hold 30% of the wines back as a test set. To be
# able to draw, we begin with two measurements: flavanoids (a family of compounds from the grape's
# skin and seeds) and the intensity of the colour. The images are for section 9.

# %% tags=["demo"]
images = load_images()
all_train, y_train, all_test, y_test = split(*lesson.wines())
X_train, X_test = all_train[:, :2], all_test[:, :2]

ax = plots.panels(title=f"{len(y_train)} wines to learn from")
plots.points(ax, X_train, y_train, lesson.WINES, lesson.MEASUREMENTS)

# %% [markdown]
# ## 1. Bayes' rule
#
# Number the $K$ classes $k = 0, \dots, K - 1$, and let $x$ be what we measure. A vertical bar is read
# as "given". Three quantities matter:
#
# | Name | Symbol | The question it answers |
# |:--|:--|:--|
# | **prior** | $P(k)$ | Before measuring anything, how common is class $k$? |
# | **likelihood** | $p(x \mid k)$ | If this is class $k$, how usual is the measurement $x$? |
# | **posterior** | $P(k \mid x)$ | Now that we have seen $x$, how probable is class $k$? |
#
# We want the last, and counting gets it from the first two. A cellar holds 100 bottles: 10 Barolos
# and 90 Grignolinos. Of the Barolos 80% are dark, and of the Grignolinos 20%. That makes 8 dark
# Barolos and 18 dark Grignolinos, so a dark bottle is a Barolo with probability $8 / (8 + 18) = 0.31$.
# Darkness is typical of Barolo, and still the bottle is probably a Grignolino, because there are so
# many of them. In symbols, this is **Bayes' rule**:
#
# $$P(k \mid x) = \frac{p(x \mid k)\,P(k)}{p(x)}, \qquad p(x) = \sum_{l} p(x \mid l)\,P(l).$$
#
# The posterior is likelihood times prior, scaled so that the classes add up to 1.
#
# If we decide on class $k$, we are wrong with probability $1 - P(k \mid x)$. So the best possible
# rule is to **pick the largest posterior**. With the true priors and likelihoods, the error rate of
# this rule is called the **Bayes error**. It is above zero wherever classes overlap, and no classifier
# that sees the same features can beat it on average, however clever it is.
#
# A function of $x$ that is largest for the class we pick is called a **discriminant**. These three
# always pick the same class:
#
# $$P(k \mid x), \qquad\quad p(x \mid k)\,P(k), \qquad\quad s_k = \log p(x \mid k) + \log P(k).$$
#
# The second drops $p(x)$, which is the same for every class. The third takes a logarithm, which keeps
# numbers in order. We shall use the third, and call it the **score**. With hundreds of features a
# likelihood can be as small as $e^{-1000}$, which a computer rounds to 0, but $-1000$ is no trouble.
#
# ### Exercise: `posterior`
#
# Since $p(x \mid k)\,P(k) = e^{s_k}$, Bayes' rule says $P(k \mid x) = e^{s_k} / \sum_l e^{s_l}$. That
# is the softmax of assignment 3, and it needs the same care: subtracting a sample's largest score from
# all its scores changes nothing, and keeps the exponentials in range.


# %%
def posterior(log_likelihoods: np.ndarray, priors: np.ndarray) -> np.ndarray:
    """The posterior probability of each class for each sample, by Bayes' rule.

    log_likelihoods: (m, K), with log p(x_i | k) at [i, k]. Entries may be in the thousands, of either sign.
    priors: (K,), positive and adding up to 1.
    Returns: (m, K), with rows that add up to 1.
    """
    ### BEGIN SOLUTION
    scores = log_likelihoods + np.log(priors)
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)
    ### END SOLUTION


# %%
check(posterior)

# %% [markdown]
# A measurement such as flavanoids is not just "dark" or "pale", so its likelihood is a **density**: a
# curve whose area between two values is the probability of landing between them. The whole area is 1,
# though a narrow curve may well be higher than 1. The best-known density is the bell-shaped
# **Gaussian**, or normal, density:
#
# $$p(x) = \frac{1}{\sqrt{2\pi\sigma^2}} \exp\left(-\frac{(x - \mu)^2}{2\sigma^2}\right).$$
#
# Its **mean** $\mu$ is where the peak is, and its **standard deviation** $\sigma$ is how wide it is:
# 68% of the area lies within $\sigma$ of the mean, and 95% within $2\sigma$. The square $\sigma^2$ is
# the **variance**. Below, each wine gets a bell with its own mean and standard deviation. The slider
# sets Grignolino's prior, and the other two share the rest.
#
# **Predict.** Grignolino's prior rises to 0.9. Where is Barolo still the decision?
#
# - [ ] Wherever it was before :: The bells stay, but each is multiplied by its prior.
# - [ ] Only near the peak of its bell :: Compare the two bells' heights there, and then the two priors.
# - [x] Nowhere :: It would need 18 times Grignolino's likelihood, and never has it.

# %% tags=["demo"]
from scipy.stats import norm

flavanoids = np.linspace(0, 4.6, 400)
groups = [X_train[y_train == k, 0] for k in range(3)]
log_bells = np.column_stack(
    [norm.logpdf(flavanoids, group.mean(), group.std()) for group in groups]
)


def draw_bayes(left: plots.Axes, right: plots.Axes, prior: float = 0.33) -> None:
    shares = np.array([(1 - prior) / 2, prior, (1 - prior) / 2])
    lesson.plot_bayes(
        left, right, flavanoids, np.exp(log_bells) * shares, posterior(log_bells, shares)
    )


if ready(posterior):
    slider(draw_bayes, panels=2, prior=[0.02, 0.1, 0.2, 0.33, 0.5, 0.7, 0.9])

# %% [markdown] tags=["reveal"]
# The dashed lines, where the decision changes, are at the same places in both panels: two
# discriminants, one decision. (The broad
# Grignolino bell wins again on the far right, where all three are tiny.) As Grignolino becomes more
# common its territory grows. At 0.7 Barolo is never chosen, and at 0.9 the measurement no longer
# changes the decision at all.

# %% [markdown]
# A classifier built this way is called **generative**, because it describes each class well enough to
# generate new samples of it. Logistic regression is **discriminative**: it models the posterior
# directly, and has no idea what a wine looks like.
#
# With one feature the bells overlap badly. To use more, we need a bell in several dimensions.
#
# ## 2. The shape of a cloud
#
# Look again at the Barolos in the first figure. Their cloud has a centre, a width and a height, and
# also a *tilt*: those with more flavanoids tend to be darker.
#
# In this assignment $X$ has $m$ rows $x_i$ and $n$ columns, with **no column of ones**. The centre is
# the mean row, $\mu = \frac{1}{m}\sum_i x_i$. The variance of feature $a$ is its mean squared deviation
# from the centre. To capture the tilt, multiply the deviations of two *different* features, $a$ and
# $b$:
#
# $$\Sigma_{ab} = \frac{1}{m}\sum_{i=1}^{m} (x_{ia} - \mu_a)(x_{ib} - \mu_b).$$
#
# This is their **covariance**. A sample that is above the mean in both features, or below it in both,
# adds a positive product. One that is above in one and below in the other adds a negative product. So
# the sign says which way the cloud leans.
#
# All the pairs together form the $n \times n$ **covariance matrix** $\Sigma$ (a capital sigma, not a
# sum). It is symmetric, and its diagonal holds the variances, $\Sigma_{aa} = \sigma_a^2$. Dividing out
# the units gives the **correlation** $\rho = \Sigma_{ab} / (\sigma_a \sigma_b)$, which lies between
# $-1$ and 1.
#
# Try it by hand on the points $(0, 0)$, $(1, 3)$ and $(2, 3)$. The mean is $(1, 2)$, the deviations
# are $(-1, -2)$, $(0, 1)$ and $(1, 1)$, and
#
# $$\Sigma = \frac{1}{3}\begin{pmatrix} 1 + 0 + 1 & 2 + 0 + 1 \\ 2 + 0 + 1 & 4 + 1 + 1 \end{pmatrix}
# = \begin{pmatrix} 2/3 & 1 \\ 1 & 2 \end{pmatrix}.$$
#
# ### Exercise: `covariance_matrix`
#
# Each entry is a dot product of two columns of deviations, so one matrix product gives them all. Do
# avoid loops here: later this function will meet 5,000 images at a time.


# %%
def covariance_matrix(X: np.ndarray) -> np.ndarray:
    """The covariance matrix of the samples in the rows of X, dividing by m.

    X: (m, n), with no column of ones.
    Returns: (n, n).
    """
    ### BEGIN SOLUTION
    deviations = X - X.mean(axis=0)
    return deviations.T @ deviations / len(X)
    ### END SOLUTION


# %%
check(covariance_matrix)

# %% [markdown]
# Here are 400 random points with a covariance of your choosing. The ellipses are drawn from the matrix
# that your function finds in them.
#
# Try correlations of 0 and $-0.99$, and then move only `sigma_1`.


# %% tags=["demo"]
def draw_cloud(
    ax: plots.Axes, sigma_1: float = 2, sigma_2: float = 1, correlation: float = 0.6
) -> None:
    both = correlation * sigma_1 * sigma_2
    lesson.plot_cloud(ax, np.array([[sigma_1**2, both], [both, sigma_2**2]]), covariance_matrix)


if ready(covariance_matrix):
    spreads = [0.5, 1.0, 1.5, 2.0]
    slider(
        draw_cloud,
        sigma_1=spreads,
        sigma_2=spreads,
        correlation=[-0.99, -0.9, -0.6, -0.3, 0, 0.3, 0.6, 0.9, 0.99],
    )

# %% [markdown]
# With no correlation the matrix is diagonal and the ellipses line up with the axes. If the two spreads
# are equal too, they are circles. Near $\pm 1$ the cloud collapses towards a line. Moving `sigma_1`
# changes every entry but the variance of $x_2$. Your matrix is near the true one and not equal to it:
# it is an *estimate* from a sample, which will matter in section 7.
#
# ## 3. The Gaussian in many dimensions
#
# ### How far is far?
#
# The bell curve depends on $x$ only through $(x - \mu)^2 / \sigma^2$, the squared distance from the
# mean *counted in standard deviations*. We need the same for a tilted cloud.
#
# Start with a round cloud of points $u$, whose $n$ coordinates are independent bells with mean 0 and
# variance 1. Its covariance is the **identity matrix** $I$, with ones on the diagonal and zeros
# elsewhere. In this cloud the ordinary squared length $u^\top u$ is already counted in standard
# deviations. Now stretch and turn it with a matrix $A$, and move it to $\mu$:
#
# $$x = \mu + A u.$$
#
# That is all a **multivariate Gaussian** is. Its covariance is the mean of
# $(x - \mu)(x - \mu)^\top = A\,u u^\top A^\top$ (a column times a row is the matrix of all products of
# their entries). The mean of $u u^\top$ is $I$, so $\Sigma = A A^\top$.
#
# To see how unusual a point $x$ is, take it back to the round cloud and measure there. The **inverse**
# $A^{-1}$ is the matrix that undoes $A$, so $u = A^{-1}(x - \mu)$. And since
# $(A^{-1})^\top A^{-1} = (A A^\top)^{-1}$,
#
# $$D^2 = u^\top u = (x - \mu)^\top\, \Sigma^{-1}\, (x - \mu).$$
#
# $D$ is the **Mahalanobis distance**. The matrix $A$ has dropped out, and $\Sigma$ is all we need. For
# a diagonal $\Sigma$ this is just $\sum_a (x_a - \mu_a)^2 / \sigma_a^2$. The ellipses above are the
# points with $D = 1$ and $D = 2$.
#
# ### Exercise: `squared_mahalanobis`
#
# `np.linalg.inv(S)` is $S^{-1}$, and `np.linalg.solve(S, B)` is $S^{-1} B$. Call one of them once, not
# once for every sample. You want $m$ numbers, so do not build an $m \times m$ matrix on the way and
# throw away all but its diagonal. The dot products of matching rows of two arrays are
# `np.sum(U * V, axis=1)`.


# %%
def squared_mahalanobis(X: np.ndarray, mean: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """The squared Mahalanobis distance D^2 of each sample from the mean.

    X: (m, n).  mean: (n,).  covariance: (n, n), which has an inverse.
    Returns: (m,).
    """
    ### BEGIN SOLUTION
    deviations = X - mean
    return np.sum((deviations @ np.linalg.inv(covariance)) * deviations, axis=1)
    ### END SOLUTION


# %%
check(squared_mahalanobis)

# %% [markdown]
# Take two new wines. Both are darker than the mean Barolo by 1.8. Wine P has 0.6 more flavanoids than
# the mean, and wine Q has 0.6 less. By a ruler they are equally far from the mean.
#
# **Predict.** Which of them would be the more surprising Barolo?
#
# - [ ] P :: Look at which way the Barolos lean in the first figure.
# - [x] Q :: It is darker with fewer flavanoids, against the tilt of the cloud.
# - [ ] Neither :: That would be so if the two features were uncorrelated.

# %% tags=["demo"]
barolos = X_train[y_train == 0]
centre = barolos.mean(axis=0)

if ready(covariance_matrix, squared_mahalanobis):
    shape = np.asarray(covariance_matrix(barolos))
    new_wines = {"P": centre + [0.6, 1.8], "Q": centre + [-0.6, 1.8]}
    axes = plots.panels(2, figsize=(7.5, 4.2))
    for ax, name, matrix in zip(axes, ("By a ruler", "Mahalanobis"), (np.eye(2), shape)):
        lesson.plot_distances(
            ax, barolos, new_wines, lambda P, S=matrix: squared_mahalanobis(P, centre, S)
        )
        to_p, to_q = np.sqrt(squared_mahalanobis(np.array([*new_wines.values()]), centre, matrix))
        ax.set_title(f"{name}: P is at {to_p:.1f}, Q at {to_q:.1f}")

# %% [markdown] tags=["reveal"]
# P lies along the cloud, and is an ordinary Barolo. Q lies across it, and is far less likely, although
# neither of its measurements is strange by itself. Only the covariance can see that.

# %% [markdown]
# ### The density
#
# Densities of independent coordinates multiply, so the round cloud has the density
# $(2\pi)^{-n/2}\,e^{-u^\top u / 2}$. Stretching spreads the same total probability over more room, so
# the density must fall by the factor by which volumes grow.
#
# The factor by which a matrix scales volumes is the size of its **determinant**, written $\det$. For a
# diagonal matrix it is the product of the diagonal. Since $\Sigma = A A^\top$ applies the stretch
# twice, the factor for $A$ is $\sqrt{\det\Sigma}$. Divide by it, and take the logarithm:
#
# $$\log p(x) = -\frac{1}{2} D^2 \;-\; \frac{1}{2}\log\det\Sigma \;-\; \frac{n}{2}\log 2\pi.$$
#
# The first term charges for being far from the mean. The second charges for being vague: a wide cloud
# is close to everything, and pays for that everywhere. The third is a constant. With $n = 1$ you get
# back the logarithm of the bell curve.
#
# ### Exercise: `gaussian_log_density`
#
# Stay in logarithms throughout. With 200 variances of 0.01 the determinant is $10^{-400}$, which rounds
# to 0. `np.linalg.slogdet(S)` avoids that: it returns a pair, the sign of the determinant and the
# logarithm of its size.


# %%
def gaussian_log_density(X: np.ndarray, mean: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """log p(x) of each sample, under the Gaussian with this mean and covariance.

    X: (m, n).  mean: (n,).  covariance: (n, n).
    The density and the determinant may both be too small for a float.
    Returns: (m,).
    """
    ### BEGIN SOLUTION
    log_det = np.linalg.slogdet(covariance)[1]
    constant = len(mean) * np.log(2 * np.pi)
    return -(squared_mahalanobis(X, mean, covariance) + log_det + constant) / 2
    ### END SOLUTION


# %%
check(gaussian_log_density)

# %% [markdown]
# To test your density, we add it up over a fine grid, times the area of each cell.

# %% tags=["demo"]
if ready(covariance_matrix, gaussian_log_density):
    shape = np.asarray(covariance_matrix(barolos))
    ax = plots.panels()
    total = lesson.plot_density(ax, barolos, lambda P: gaussian_log_density(P, centre, shape))
    ax.set_title(f"Your density for Barolo. Total probability: {total:.3f}")

# %% [markdown]
# The total is 1, so the constants are right. This hill is our description of what a Barolo is like.
#
# ## 4. One Gaussian for each class
#
# We used the data's own mean and covariance for the hill. That is more than a natural choice: it is
# the one with **maximum likelihood**, the principle that gave us the log loss. With one feature, the
# log-likelihood of $m$ samples is
#
# $$L = -\frac{1}{2\sigma^2}\sum_i (x_i - \mu)^2 - m \log\sigma - \frac{m}{2}\log 2\pi.$$
#
# Set its two derivatives to zero:
#
# $$\frac{\partial L}{\partial\mu} = \frac{1}{\sigma^2}\sum_i (x_i - \mu) = 0
# \quad\Rightarrow\quad \mu = \frac{1}{m}\sum_i x_i,$$
#
# $$\frac{\partial L}{\partial\sigma} = \frac{1}{\sigma^3}\sum_i (x_i - \mu)^2 - \frac{m}{\sigma} = 0
# \quad\Rightarrow\quad \sigma^2 = \frac{1}{m}\sum_i (x_i - \mu)^2.$$
#
# With more features the same steps give the covariance matrix of section 2. (You may have seen $m - 1$
# in place of $m$, and `np.cov` uses it by default. It corrects for the samples being a little closer to
# their own mean than to the true one. We keep to maximum likelihood.)
#
# So training needs no step size and no iterations. If class $k$ has $m_k$ of the $m$ samples, its prior
# is $P(k) = m_k / m$, and its $\mu_k$ and $\Sigma_k$ are the mean and covariance of those samples alone.
#
# ### Exercise: `fit_gaussians`
#
# A loop over the classes is just right. `X[y == k]` holds the samples of class $k$.


# %%
def fit_gaussians(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The maximum-likelihood prior, mean and covariance of each class.

    X: (m, n).  y: (m,), integers from 0 to K - 1, each of which occurs at least once.
    Returns: (priors, means, covariances), of shapes (K,), (K, n) and (K, n, n), with class 0 first.
    """
    ### BEGIN SOLUTION
    groups = [X[y == k] for k in np.unique(y)]
    priors = np.array([len(group) / len(X) for group in groups])
    means = np.array([group.mean(axis=0) for group in groups])
    covariances = np.array([covariance_matrix(group) for group in groups])
    return priors, means, covariances
    ### END SOLUTION


# %%
check(fit_gaussians)

# %% [markdown]
# ### Exercise: `gaussian_discriminant`
#
# To classify, put each class's Gaussian into the score $s_k$ of section 1. You have already written
# most of this. Keep the density's constant, although it changes no decision.


# %%
def gaussian_discriminant(
    X: np.ndarray, priors: np.ndarray, means: np.ndarray, covariances: np.ndarray
) -> np.ndarray:
    """The score of each class for each sample: the full log density plus the log prior.

    X: (m, n).  priors: (K,).  means: (K, n).  covariances: (K, n, n).
    A sample may be very far from every mean.
    Returns: (m, K).
    """
    ### BEGIN SOLUTION
    columns = [
        gaussian_log_density(X, mean, covariance) for mean, covariance in zip(means, covariances)
    ]
    return np.column_stack(columns) + np.log(priors)
    ### END SOLUTION


# %%
check(gaussian_discriminant)

# %% [markdown]
# The boundary between two classes is where their scores are equal.


# %% tags=["demo"]
def fitted(X: np.ndarray, y: np.ndarray) -> list[np.ndarray]:
    return [np.asarray(part) for part in fit_gaussians(X, y)]


def accuracy(scores: np.ndarray, y: np.ndarray) -> float:
    return np.mean(np.argmax(scores, axis=1) == y)


if ready(gaussian_log_density, fit_gaussians, gaussian_discriminant):
    priors, means, covariances = model = fitted(X_train, y_train)
    ax = plots.panels()
    lesson.plot_model(
        ax, X_train, y_train, means, covariances, lambda P: gaussian_discriminant(P, *model)
    )
    on_test = accuracy(gaussian_discriminant(X_test, *model), y_test)
    ax.set_title(f"A covariance for each class (test accuracy {on_test:.0%})")

# %% [markdown]
# Each ellipse is at $D = 2$. The scores are quadratic in $x$, so the boundaries are curves: pieces of
# ellipses, parabolas or hyperbolas. This classifier is known as **quadratic discriminant analysis**
# (QDA).
#
# Be wary of the corners of the picture. Far from all the data, the class that wins is simply the one
# whose density falls most slowly in that direction.
#
# ## 5. One covariance for all classes
#
# A symmetric $n \times n$ matrix has $n(n + 1)/2$ different entries. For all 13 measurements that is 91
# numbers for each class, to be learnt from about 40 wines. We can economise by assuming that the clouds
# all have the *same shape*, and differ only in where they are.
#
# Maximum likelihood then says: take each sample's deviation from the mean *of its own class*, and
# compute one covariance from all $m$ deviations. Class $k$ supplies $m_k$ of them, so the result is a
# weighted mean, the **pooled covariance**:
#
# $$\Sigma = \sum_k P(k)\,\Sigma_k.$$
#
# It is not the covariance of the whole data set, which also counts the spread *between* the classes.
#
# ### Exercise: `pooled_covariance`


# %%
def pooled_covariance(priors: np.ndarray, covariances: np.ndarray) -> np.ndarray:
    """The covariance that all classes share.

    priors: (K,).  covariances: (K, n, n).
    Returns: (n, n).
    """
    ### BEGIN SOLUTION
    return np.sum(priors[:, None, None] * covariances, axis=0)
    ### END SOLUTION


# %%
check(pooled_covariance)

# %% [markdown]
# Now something pleasant happens. Multiply out the distance in the score. Because $\Sigma^{-1}$ is
# symmetric, the two mixed terms are equal:
#
# $$-\frac{1}{2}(x - \mu_k)^\top \Sigma^{-1}(x - \mu_k) =
# -\frac{1}{2}x^\top \Sigma^{-1} x \;+\; \mu_k^\top \Sigma^{-1} x \;-\; \frac{1}{2}\mu_k^\top \Sigma^{-1}\mu_k.$$
#
# The only quadratic term has no $k$ in it. Nor, now, has $\log\det\Sigma$, nor the constant. Whatever
# is added to every score alike changes neither the winner nor the posterior, so drop all three. What
# is left is **linear** in $x$, of the form $s_k = w_k^\top x + b_k$.
#
# This is **linear discriminant analysis** (LDA). Any shared covariance will do, tilted or not.
#
# ### Exercise: `linear_discriminant`
#
# Write down what is left of the score, dropping those three terms and no more, and read off $w_k$ and
# $b_k$. Pack them as in assignment 3: row $k$ of `W` is the bias $b_k$ and then the weights $w_k$, so
# that `add_ones(X) @ W.T` holds the scores.


# %%
def linear_discriminant(
    priors: np.ndarray, means: np.ndarray, covariance: np.ndarray
) -> np.ndarray:
    """The biases b_k and weights w_k, as defined above, for classes that share one covariance.

    priors: (K,).  means: (K, n).  covariance: (n, n).
    Returns: W, (K, n + 1), with the biases in column 0.
    """
    ### BEGIN SOLUTION
    weights = means @ np.linalg.inv(covariance)
    biases = -np.sum(weights * means, axis=1) / 2 + np.log(priors)
    return np.column_stack([biases, weights])
    ### END SOLUTION


# %%
check(linear_discriminant)

# %% [markdown]
# We can economise once more, and assume that the shared cloud is round: $\Sigma = \sigma^2 I$, a
# **spherical** covariance. The best $\sigma^2$ is the mean of the pooled covariance's diagonal.
#
# This needs one variance for *all* features; a covariance that is merely diagonal is not enough. The
# Mahalanobis distance has become the ruler's distance divided by $\sigma$, so with equal priors the
# rule is simply to **pick the nearest mean**.
#
# ### Exercise: `spherical_discriminant`
#
# Put $\Sigma = \sigma^2 I$ into your $w_k$ and $b_k$, and simplify until no matrix is left to invert.


# %%
def spherical_discriminant(priors: np.ndarray, means: np.ndarray, variance: float) -> np.ndarray:
    """The biases and weights for classes whose covariance is `variance` times the identity.

    priors: (K,).  means: (K, n).  variance: sigma squared, a positive number.
    Returns: W, (K, n + 1), with the biases in column 0.
    """
    ### BEGIN SOLUTION
    biases = -np.sum(means**2, axis=1) / (2 * variance) + np.log(priors)
    return np.column_stack([biases, means / variance])
    ### END SOLUTION


# %%
check(spherical_discriminant)

# %% [markdown]
# Colour intensity is measured in larger numbers than flavanoids, and varies more within each class.
# See what the two linear models make of that.

# %% tags=["demo"]
if ready(fit_gaussians, pooled_covariance, linear_discriminant, spherical_discriminant):
    priors, means, covariances = fitted(X_train, y_train)
    pooled = np.asarray(pooled_covariance(priors, covariances))
    variance = np.diag(pooled).mean()
    linear_models = {
        "Shared": (pooled, linear_discriminant(priors, means, pooled)),
        "Spherical": (variance * np.eye(2), spherical_discriminant(priors, means, variance)),
    }
    for ax, (name, (matrix, W)) in zip(plots.panels(2), linear_models.items()):
        lesson.plot_model(
            ax, X_train, y_train, means, [matrix] * 3, lambda P, W=W: add_ones(P) @ np.transpose(W)
        )
        ax.set_title(
            f"{name} (test accuracy {accuracy(add_ones(X_test) @ np.transpose(W), y_test):.0%})"
        )

# %% [markdown]
# Both have straight boundaries. (The circles on the right look flat because the axes have different
# scales.) The spherical model counts one unit of colour the same as one unit of flavanoids, so it
# pays too little attention to flavanoids and does worse. The other two models learn the scale of each
# feature, and a change of units makes no difference to them.
#
# | Covariance | Numbers to estimate for it | With $n = 13$, $K = 3$ | Boundary |
# |:--|:--|--:|:--|
# | one for each class | $K\,n(n + 1)/2$ | 273 | quadratic |
# | shared | $n(n + 1)/2$ | 91 | linear |
# | spherical | 1 | 1 | linear |
#
# Now for the bottle with no label. We give your code all 13 measurements, and hold its posteriors
# against scikit-learn's.

# %% tags=["demo"]
if ready(posterior, gaussian_log_density, fit_gaussians, gaussian_discriminant, pooled_covariance):
    from sklearn.discriminant_analysis import (
        LinearDiscriminantAnalysis,
        QuadraticDiscriminantAnalysis,
    )

    priors, means, covariances = fitted(all_train, y_train)
    pooled = np.asarray(pooled_covariance(priors, covariances))
    for name, matrices, library in [
        ("one for each class", covariances, QuadraticDiscriminantAnalysis()),
        ("shared", np.array([pooled] * 3), LinearDiscriminantAnalysis(solver="lsqr")),
    ]:
        scores = np.asarray(gaussian_discriminant(all_test, priors, means, matrices))
        yours = np.asarray(posterior(scores - np.log(priors), priors))
        gap = np.abs(yours - library.fit(all_train, y_train).predict_proba(all_test)).max()
        right = np.sum(yours.argmax(axis=1) == y_test)
        print(
            f"{name:>18}: {right} of {len(y_test)} right; largest difference from scikit-learn {gap:.0e}"
        )

# %% [markdown]
# Both models name all 53 unseen wines, so the chemist can label the bottle with some confidence. The
# posteriors agree with the library's to within rounding.
# (Older versions of scikit-learn divide by $m_k - 1$ in QDA, and differ a little there.)
#
# ### Question 1
#
# Two equally common classes have one feature, and both have mean 0. Class 0 has standard deviation 1,
# and class 1 has standard deviation 3. Given plenty of data, what does the model with a variance for
# each class decide, and where are its boundaries? What can the model with a shared variance do here,
# and why?

# %% [markdown] question="same_mean" points=2
# The priors and constants cancel, so the scores are equal where $-x^2/2 = -x^2/18 - \log 3$. That gives
# $x^2 = \frac{9}{4}\log 3$, or $x \approx \pm 1.57$. The model picks the narrow class 0 between these
# two boundaries, and the wide class 1 outside them.
#
# With a shared variance the classes can differ only in their means and priors, which are equal here.
# Both get the same weight and bias, the posterior is 1/2 everywhere, and the model can only guess.
#
# Marking:
# - 0.5 points: finds two boundaries, near $\pm 1.57$.
# - 0.5 points: puts class 0 between the boundaries.
# - 1 point: explains that a shared variance leaves a guess, as only the spreads differ.

# %% tags=["demo"]
review("same_mean")

# %% [markdown]
# **A good place to stop.** When you come back, click the next cell and choose
# Run > Run All Above Selected Cell.

# %% [markdown]
# ## 6. Logistic regression, by another road
#
# The posterior is the softmax of the scores, and with a shared covariance the scores are linear. That
# is exactly the model of assignment 3. For two classes, divide above and below by $e^{s_1}$:
#
# $$P(1 \mid x) = \frac{e^{s_1}}{e^{s_0} + e^{s_1}} = \frac{1}{1 + e^{-(s_1 - s_0)}} = g(s_1 - s_0).$$
#
# The sigmoid $g$, which we chose in assignment 1 because it was convenient, has turned up by itself.
# This is logistic regression's formula with `theta = W[1] - W[0]`, that is, with
#
# $$\text{weights} = \Sigma^{-1}(\mu_1 - \mu_0), \qquad \text{bias} =
# -\frac{1}{2}(\mu_1 + \mu_0)^\top \Sigma^{-1}(\mu_1 - \mu_0) + \log\frac{P(1)}{P(0)}.$$
#
# **Predict.** Take only the Barolos and the Grignolinos. Will logistic regression find the same line
# as your Gaussian classifier?
#
# - [x] No, though a similar one :: The formula is the same, but its numbers are fitted differently.
# - [ ] Yes, as both maximise a likelihood :: They do, but the likelihood of what?
# - [ ] No, as one of the boundaries is curved :: Both scores are linear in $x$.

# %% tags=["demo"]
if ready(posterior, fit_gaussians, gaussian_log_density, pooled_covariance, linear_discriminant):
    from scipy.special import expit

    X_two, y_two = X_train[y_train < 2], y_train[y_train < 2]
    priors, means, covariances = fitted(X_two, y_two)
    pooled = np.asarray(pooled_covariance(priors, covariances))
    W = np.asarray(linear_discriminant(priors, means, pooled))
    theta_gaussian = W[1] - W[0]
    theta_logistic = lesson.logistic_weights(X_two, y_two, lam=1e-6)[1]
    print("theta from the Gaussians:      ", np.round(theta_gaussian, 2))
    print("theta from logistic regression:", np.round(theta_logistic, 2))

    left, right = plots.panels(2)
    log_likelihoods = np.column_stack([gaussian_log_density(X_two, mean, pooled) for mean in means])
    by_bayes = np.asarray(posterior(log_likelihoods, priors))[:, 1]
    z = np.linspace(-12, 9, 200)
    left.plot(z, expit(z), color=plots.GREY, label="the sigmoid")
    left.plot(
        add_ones(X_two) @ theta_gaussian,
        by_bayes,
        ".",
        color=plots.RED,
        label="your posterior, by Bayes' rule",
    )
    left.set(xlabel="$s_1 - s_0$", ylabel="probability of Grignolino", title="The same formula")
    left.legend(loc="upper left")

    plots.points(right, X_two, y_two, lesson.WINES, lesson.MEASUREMENTS, size=16)
    plots.boundary(
        right, lambda P: add_ones(P) @ theta_gaussian, spread=None, label="shared Gaussian"
    )
    plots.boundary(
        right,
        lambda P: add_ones(P) @ theta_logistic,
        spread=None,
        colour=plots.PINK,
        label="logistic",
    )
    right.set_title("Not quite the same line")
    right.legend(loc="upper left")

# %% [markdown] tags=["reveal"]
# Your posteriors lie exactly on the sigmoid, and the lines are close, but they are not the same.

# %% [markdown]
# The two methods choose from the same set of posteriors by different rules.
#
# - The Gaussian classifier makes the *measurements and labels together* as likely as it can. Every
#   sample has its say in the means and the covariance, however far it is from the boundary.
# - Logistic regression makes only the *labels* likely, given the measurements. A sample that is deep in
#   its own class's territory has an error $p - y$ of nearly 0, and almost no say.
#
# So the first assumes more. Gaussians with a shared covariance imply a logistic posterior, but a
# logistic posterior does not imply Gaussians. Section 8 tests whether the extra assumption pays.
#
# ### Question 2
#
# You fit the shared-covariance model on equal numbers of Barolos (class 0) and Grignolinos (class 1).
# It is to be used in a shop where 9 bottles in 10 are Grignolino. The wines themselves are no different.
# Which entries of $\theta$ should change, and by how much? What happens to the boundary, and what is the
# new posterior of a bottle that used to lie exactly on it?

# %% [markdown] question="new_priors" points=2
# The means and the covariance describe the wines, so they stay, and so do the weights. The priors enter
# only the bias, through $\log(P(1)/P(0))$, which rises from 0 to $\log 9 \approx 2.2$. No refitting is
# needed. The boundary keeps its direction and moves towards the Barolos, so that more bottles are called
# Grignolino. A bottle on the old boundary has equal likelihoods, so its posterior is the prior:
# $g(\log 9) = 0.9$ for Grignolino.
#
# Marking:
# - 1 point: changes only the bias, raising it by $\log 9$.
# - 0.5 points: describes a parallel shift of the boundary towards the Barolos.
# - 0.5 points: finds a posterior of 0.9 on the old boundary.

# %% tags=["demo"]
review("new_priors")

# %% [markdown]
# ## 7. Too few samples: shrinkage
#
# Two points always lie on a line, and three in a plane. In general, $m$ samples spread out from their
# mean in at most $m - 1$ directions. So if a class has no more samples than features, its estimated
# cloud is perfectly flat in some direction. Then $\det\Sigma = 0$ and there is no inverse: the matrix is
# **singular**.
#
# A few more samples remove the error message but not the trouble. By chance the cloud still looks much
# too thin in some directions, and $\Sigma^{-1}$ gives just those directions the most weight. This is
# overfitting, and the cure is again to pull the estimate towards something simple. **Shrinkage** blends
# it with a round cloud of the same average variance:
#
# $$\Sigma(t) = (1 - t)\,\Sigma + t\,\bar\sigma^2 I, \qquad \bar\sigma^2 = \frac{1}{n}\sum_a \Sigma_{aa}.$$
#
# The **amount** $t$ runs from 0, which trusts the data, to 1, which is spherical. For any $t > 0$ every
# direction has a variance of at least $t\,\bar\sigma^2$, so the inverse exists. Like $\lambda$ in assignment 2,
# $t$ is chosen by validation. And a round cloud is a sensible target only if the features have
# comparable scales, so standardise them first.
#
# ### Exercise: `shrink_covariance`
#
# `np.eye(n)` is $I$, and `np.trace` adds up a diagonal.


# %%
def shrink_covariance(covariance: np.ndarray, amount: float) -> np.ndarray:
    """The covariance, blended with a spherical one of the same average variance.

    covariance: (n, n), which must be left unchanged.  amount: t, from 0 (no change) to 1 (spherical).
    Returns: (n, n).
    """
    ### BEGIN SOLUTION
    n = len(covariance)
    average = np.trace(covariance) / n
    return (1 - amount) * covariance + amount * average * np.eye(n)
    ### END SOLUTION


# %%
check(shrink_covariance)

# %% [markdown]
# Suppose that we could afford to analyse only three bottles of each wine.


# %% tags=["demo"]
def shrunk(covariances: np.ndarray, amount: float) -> np.ndarray:
    return np.array([shrink_covariance(matrix, amount) for matrix in covariances])


nine = lesson.first_of_each(y_train, 3)
X_nine, y_nine = standardize(X_train)[nine], y_train[nine]


def draw_shrinkage(ax: plots.Axes, amount: float = 0) -> None:
    priors, means, covariances = fitted(X_nine, y_nine)
    model = priors, means, shrunk(covariances, amount)
    lesson.plot_model(
        ax,
        X_nine,
        y_nine,
        *model[1:],
        lambda P: gaussian_discriminant(P, *model),
        standardised=True,
    )
    scores = gaussian_discriminant(standardize(X_test, like=X_train), *model)
    ax.set_title(f"Nine wines to learn from (test accuracy {accuracy(scores, y_test):.0%})")


if ready(gaussian_log_density, fit_gaussians, gaussian_discriminant, shrink_covariance):
    slider(draw_shrinkage, amount=[0, 0.01, 0.03, 0.1, 0.2, 0.4, 0.7, 1])

# %% [markdown]
# With no shrinkage, the three Grignolinos happen to lie almost on a line. The model concludes that every
# Grignolino has nearly the same colour, and hands the palest wines of all to Barbera, the darkest class.
# A little shrinkage fattens the ellipse and gains a few test wines. At 1 the ellipses are circles, each
# class with its own radius, and the accuracy is lower than where we began. With two features the gain is
# small. The next section has up to thirty.
#
# ## 8. Which is better? An experiment
#
# You will often hear this: *if the classes really are Gaussian, the Gaussian classifier has the lowest
# error; if they are not, logistic regression may do better.* With the **true** means and covariance the
# first half is certain, for that classifier is Bayes' rule itself. But we only ever have estimates, so
# let us test it.
#
# One training set cannot settle the matter, because another might reverse the result. So for each size
# $m$ we draw 50 training sets, train every method on each, and measure its error on unseen samples. We
# plot the mean of the 50 errors. Its uncertainty is the **standard error**, their standard deviation
# divided by $\sqrt{50}$, and the band around each curve is two standard errors either way. The band
# shows how well we know the *mean*. Single runs scatter about seven times as widely.
#
# There are five methods, all linear, and all given standardised features. Three come plain. (Logistic
# regression keeps a trace of a penalty, since on separable data it would otherwise have no minimum.) Two
# are regularised, with amounts that stay the same throughout and are not tuned. Logistic regression is
# scikit-learn's, with `C = 1 / lam` as in assignment 2.


# %% tags=["demo"]
def shared_gaussian(X: np.ndarray, y: np.ndarray, amount: float) -> np.ndarray:
    priors, means, covariances = fitted(X, y)
    pooled = np.asarray(pooled_covariance(priors, covariances))
    return linear_discriminant(priors, means, np.asarray(shrink_covariance(pooled, amount)))


plain = {
    "shared Gaussian": lambda X, y: shared_gaussian(X, y, amount=0),
    "logistic": lambda X, y: lesson.logistic_weights(X, y, lam=0.001),
    "spherical Gaussian": lambda X, y: shared_gaussian(X, y, amount=1),
}
regularised = {
    "shrunk Gaussian": lambda X, y: shared_gaussian(X, y, amount=0.2),
    "penalised logistic": lambda X, y: lesson.logistic_weights(X, y, lam=1),
}


def experiment(
    world: lesson.World, sizes: list[int], title: str, bayes_error: float | None = None
) -> None:
    curves = lesson.learning_curves(world, plain | regularised, sizes, repeats=50)
    lesson.print_duel(curves, "shared Gaussian", "logistic")
    print()
    lesson.print_duel(curves, "shrunk Gaussian", "penalised logistic")
    lesson.plot_curves(
        curves, {"Plain": list(plain), "Regularised": list(regularised)}, title, bayes_error
    )


# %% [markdown]
# The first two data sets are made up, so that we know the Bayes error. Each has eight correlated
# features and two equally common classes.
#
# In the **Gaussian** one the classes share a covariance, and their means are a Mahalanobis distance of
# 3 apart. The best boundary is half-way, so it errs when a sample strays more than 1.5 standard
# deviations towards the other class. That happens 6.7% of the time.
#
# The **skewed** one starts from the same samples. One in twenty becomes an outlier, twice as far from
# the midpoint of the two means. Then every feature $x$ is replaced by $e^{x/2}$, which gives it the long
# tail that incomes and concentrations have. The first step takes no sample across the best boundary and
# the second can be undone, so the Bayes error is still 6.7%. But the best boundary is now curved.

# %% tags=["demo"]
made_up = {"Gaussian": lesson.gaussian_sample, "Skewed, with outliers": lesson.skewed_sample}
for ax, (name, draw) in zip(plots.panels(2, "Two of the eight features"), made_up.items()):
    plots.points(ax, *draw(np.random.default_rng(0), 600), size=10, legend="upper left")
    ax.set_title(name)

# %% [markdown]
# ### When the assumption is true
#
# The tables compare two methods on the *same* training and test sets, which is more sensitive than
# looking for a gap between their bands. They give the mean difference in error with two standard errors,
# and how many of the 50 rounds the Gaussian classifier won and lost. The rest were ties.
#
# **Predict.** On Gaussian data, how will the shared Gaussian fare against plain logistic regression?
#
# - [ ] It wins every round :: Its means and covariance are estimates, and can be unlucky.
# - [ ] Its lead grows with more data :: The best boundary is a line. Which of them can find a line?
# - [x] It leads on average, until data are plentiful :: A true assumption saves data.

# %% tags=["demo"]
if ready(fit_gaussians, pooled_covariance, linear_discriminant, shrink_covariance):
    experiment(lesson.gaussian_world, [24, 50, 100, 300, 1500], "Gaussian data", lesson.BAYES_ERROR)

# %% [markdown] tags=["reveal"]
# The claim holds, with conditions.
#
# - From 50 to 300 samples the shared Gaussian beats plain logistic regression **on average**, by at most
#   about 1.5 points. It does not win every round. At 24 samples the difference is within its uncertainty.
# - By 1,500 samples both are at the Bayes error. The best boundary is a line, and both can find it. The
#   true assumption only gets the Gaussian classifier there sooner.
# - The spherical model is *wrong*, since the features are correlated, and it levels off above 8%. Yet with
#   24 samples it is the best of the plain three, because it has so little to estimate.
# - With 24 or 50 samples, regularising either method gains more than a point. It also takes away most of
#   the Gaussian classifier's lead, and at 24 samples penalised logistic regression is ahead.

# %% [markdown]
# ### When it is false
#
# **Predict.** The long tail puts some samples very deep in their own class's territory, like the giant
# cod of assignment 1. Which method suffers more?
#
# - [ ] Logistic regression :: How large is the error $p - y$ of such a sample?
# - [x] The Gaussian, however much data it gets :: More data brings more of the tail.
# - [ ] Both, but only with few samples :: More data cures noise. Does it cure a false assumption?

# %% tags=["demo"]
if ready(fit_gaussians, pooled_covariance, linear_discriminant, shrink_covariance):
    experiment(
        lesson.skewed_world,
        [24, 50, 100, 300, 1500],
        "Skewed data with outliers",
        lesson.BAYES_ERROR,
    )

# %% [markdown] tags=["reveal"]
# Now logistic regression wins at every size, and the gap does not close. The shared Gaussian levels off
# near 13%, about twice the Bayes error. The long tail drags the mean of class 1 outwards and inflates
# the covariance, and more data only makes the wrong model more precise. Logistic regression all but
# ignores samples deep in their own territory. It gets to about 7.2%, a little above the Bayes error,
# as a flat boundary must be when the best one is curved.

# %% [markdown]
# Do not read more into this than it shows. It is one way of not being Gaussian, with skew, outliers and
# unequal spreads all at once. An outlier in the *other* class's territory, such as a mislabelled sample, pulls hard
# on logistic regression too. And had we looked at the data and taken logarithms first, the classes would
# have been nearly Gaussian again.
#
# ### When nobody knows
#
# Last, the tumours of assignment 1, with all 30 measurements. Nobody knows their Bayes error. Each round
# trains on $m$ of the 569 tumours and tests on the rest. The rounds reuse the same tumours, so the bands
# describe this collection, and understate our uncertainty about tumours in general.
#
# With 30 features, the pooled covariance has 465 different entries to estimate.

# %% tags=["demo"]
if ready(fit_gaussians, pooled_covariance, linear_discriminant, shrink_covariance):
    experiment(lesson.tumour_world, [40, 80, 160, 400], "Tumours")

# %% [markdown]
# With 40 samples the plain Gaussian classifier gets about one tumour in five wrong, and shrinkage alone
# cuts that to about 6%. So most of its trouble was a badly estimated covariance. By 400 samples the two
# plain methods cannot be told apart. Penalised logistic regression has the lowest mean error at every
# size, by one or two points over the shrunk Gaussian.
#
# That is a finding about these tumours and these two untuned amounts. It does not rank the methods on
# other data.
#
# ### Question 3
#
# A colleague has 130 labelled samples with eight features. She trains on 100 and tests on the other 30.
# Plain logistic regression makes two mistakes and the shared Gaussian makes three. She concludes: "So
# logistic regression is the better method here, and my classes cannot be Gaussian." Judge each half of
# her conclusion, using numbers from the experiments.

# %% [markdown] question="one_split" points=2
# *The better method?* Her evidence is a single test sample, worth 3.3 points of error. That is more than
# twice the mean difference between the methods on Gaussian data at $m = 100$, and close to the 4 points on
# the skewed data. With error rates near 8%, two or three mistakes in 30 is just what either method would
# give. She needs many splits, shared by both methods, and the uncertainty of the mean difference.
#
# *Not Gaussian?* On exactly Gaussian data with $m = 100$, logistic regression still won about 6 rounds in
# 50, and that was judged on 3,000 test samples. With 30, luck would decide far more often. A Gaussian
# classifier can lose just because its parameters are estimates, so one loss does not rule Gaussians out.
#
# Marking:
# - 1 point: shows that a difference of one sample in 30 is within chance.
# - 1 point: cites the rounds that logistic regression won on Gaussian data.
#
# Setting one sample in 30 against the size of the real differences meets the first criterion. "She
# needs more data", with no numbers, earns 1 point in all.

# %% tags=["demo"]
review("one_split")

# %% [markdown]
# ## 9. Gaussians on images (optional)
#
# A CIFAR-10 image has 3,072 features, so one covariance matrix would have 4.7 million different entries,
# to be estimated from the 5,000 images of a class. We need fewer features.
#
# Think of all the training images, whatever their class, as one cloud. Neighbouring pixels are strongly
# correlated, so the cloud is long in a few directions and very thin in most. The direction in which it
# has the largest variance, the long axis of its ellipse, is the first **principal component**. The second
# is the direction of largest variance at right angles to the first, and so on. (In the language of
# linear algebra they are the eigenvectors of the covariance matrix.) We describe an image by its
# coordinates along the first few of these axes, each the dot product of a direction with the image's
# deviation from the mean, and forget the rest. No labels are used, and the test images are measured
# along the axes found from the training images.

# %% tags=["demo"]
Z_train, Z_test = principal_components(images, 200)
labels_train, labels_test = images.train_labels, images.test_labels
kept = Z_train.shape[1]  # the digits have only enough pixels for 40
counts = [count for count in (2, 5, 10, 20, 50, 100) if count < kept] + [kept]

pictures, captions = [], []
for index in (0, 1):
    cut_short = np.array([Z_train[index] * (np.arange(kept) < count) for count in counts])
    pictures += [*lesson.to_pictures(images, Z_train, cut_short), images.train_images[index]]
    captions += [*map(str, counts), "original"]
image_plots.gallery(
    pictures, captions, f"Rebuilt from the first few components: {images.name}", len(counts) + 1
)

# %% [markdown]
# The first components hold the broad patches of light and dark, and later ones add detail. On CIFAR-10, the
# picture at 200 is blurred, but most of it is there.
#
# Now train all three of your models on these coordinates. The cell takes a few seconds if
# `covariance_matrix` and `squared_mahalanobis` use matrix products, and very much longer if they loop
# over samples or entries.
#
# On CIFAR-10, the softmax classifier of assignment 3 reached about 41%.

# %% tags=["demo"]
if ready(
    gaussian_log_density,
    fit_gaussians,
    gaussian_discriminant,
    pooled_covariance,
    linear_discriminant,
    spherical_discriminant,
):
    results = {"one for each class": [], "shared": [], "spherical": []}
    for count in counts:
        priors, means, covariances = fitted(Z_train[:, :count], labels_train)
        pooled = np.asarray(pooled_covariance(priors, covariances))
        Z = Z_test[:, :count]
        all_scores = [
            lesson.in_batches(gaussian_discriminant, Z, priors, means, covariances),
            add_ones(Z) @ np.transpose(linear_discriminant(priors, means, pooled)),
            add_ones(Z)
            @ np.transpose(spherical_discriminant(priors, means, np.diag(pooled).mean())),
        ]
        for curve, scores in zip(results.values(), all_scores):
            curve.append(100 * accuracy(scores, labels_test))

    ax = plots.panels()
    for (name, curve), marker in zip(results.items(), plots.MARKERS):
        ax.plot(counts, curve, marker=marker, label=name)
        print(f"{name:>18}: {curve[-1]:.1f}% with {kept} components")
    ax.set(xlabel="principal components", ylabel="test accuracy (%)", ylim=(0, None))
    ax.set_title(f"Three Gaussian classifiers: {images.name}")
    ax.legend(title="covariance", loc="lower right")

# %% [markdown]
# On CIFAR-10 the nearest mean gets about 28%. A shared covariance gets about 40%, level with softmax,
# which chooses among linear boundaries too. A covariance for each class passes **50%**, some ten
# points beyond them. The classes differ not only in their average picture, but in
# *how they vary* around it, and only this model can use that.
#
# It has 20,100 numbers in each covariance, though, and had 5,000 images a class to learn them from.
#
# One thing remains that logistic regression cannot do. A generative model can be run backwards: draw
# a random point from a class's Gaussian, and turn it into a picture.
#
# Will its horses look like horses?

# %% tags=["demo"]
if ready(fit_gaussians):
    _, means, covariances = fitted(Z_train, labels_train)
    rng = np.random.default_rng(0)
    drawn = np.stack(
        [rng.multivariate_normal(*gaussian, size=2) for gaussian in zip(means, covariances)], axis=1
    )
    pictures = lesson.to_pictures(images, Z_train, np.vstack([means, *drawn]))
    title = f"Each class's mean, and two pictures drawn from its Gaussian: {images.name}"
    image_plots.gallery(pictures, [*images.classes, *[""] * 20], title)

# %% [markdown]
# On CIFAR-10 they do not. The colours and the coarse layout are plausible, but there are no objects.
# Photographs are far from Gaussian. A model can be a poor description of its classes and still be useful
# for telling them apart, since for that it only has to put the scores in the right order.

# %% [markdown]
# ## 10. A problem of your own
#
# A Gaussian charges $D^2 / 2$ for a sample, so the further out it lies, the harder it pulls on the
# mean. A density with **heavy tails** expects a stray now and then. Make it proportional to
# $e^{-h(D^2)}$, with a cost $h$ that grows more slowly, and keep $\Sigma$ fixed. The most likely centre
# is then the one with the least mean cost. No formula gives it, so we need a gradient.
#
# Type a **key** between quotes: your student number in a class, or any word if you study alone. It
# picks your $h$, which the check then shows. Keep the same key when you hand in.

# %%
### BEGIN SOLUTION
key_6 = "worked example"
### END SOLUTION

# %%
check("key_6")

# %% [markdown]
# ### Exercise: `my_centre_gradient`
#
# Derive the gradient with respect to $\mu$ on paper. Try one feature first, as in section 4, and then
# multiply out the distance as in section 5. Measuring the slope by finite differences earns nothing.


# %%
def my_centre_gradient(mean: np.ndarray, X: np.ndarray, covariance: np.ndarray) -> np.ndarray:
    """The gradient of your own loss with respect to the centre, `mean`.

    mean: (n,).  X: (m, n), with no column of ones.  covariance: (n, n), which has an inverse.
    Returns: (n,).
    """
    ### BEGIN SOLUTION
    q = np.asarray(squared_mahalanobis(X, mean, covariance))
    slopes = 3 * (3 + q / 2) / (3 + q) ** 1.5  # this key's h is 3 q / sqrt(3 + q)
    return -2 * np.linalg.solve(covariance, slopes @ (X - mean)) / len(X)
    ### END SOLUTION


# %%
check(my_centre_gradient)

# %% [markdown]
# Six Barberas have been labelled as Barolos. We keep the true Barolos' covariance, start at the plain
# mean of all the bottles, and let SciPy's `minimize` follow your gradient. It chooses its own steps.

# %% tags=["demo"]
if ready(covariance_matrix, squared_mahalanobis, my_centre_gradient):
    from scipy.optimize import minimize

    strays = X_train[y_train == 2][:6]
    bottles, shape = np.vstack([barolos, strays]), covariance_matrix(barolos)
    plain_mean = bottles.mean(axis=0)
    mine = minimize(own_loss("key_6"), plain_mean, (bottles, shape), jac=my_centre_gradient).x

    centres = {"mean of the true Barolos": centre, "plain mean": plain_mean, "your centre": mine}
    left, right = plots.panels(2)
    lesson.plot_centres(left, barolos, strays, centres)
    lesson.plot_pull(right, my_centre_gradient)
    off = np.sqrt(squared_mahalanobis(np.array([plain_mean, mine]), centre, shape))
    print(f"D from the true Barolos' mean: plain mean {off[0]:.2f}, your centre {off[1]:.2f}")

# %% [markdown]
# Your centre is less than half as far off as the plain mean, and nobody told it which bottles were
# strays. The second panel shows why: under your loss, a sample's pull soon stops growing with its distance.
#
# ## Recap
#
# - Bayes' rule: the posterior is likelihood times prior, normalised. Picking the largest true posterior
#   gives the Bayes error, which nothing can beat. Compute with logarithms.
# - A Gaussian is a mean and a covariance matrix. Its log density charges for the squared Mahalanobis
#   distance and for the volume of the cloud. Fitting it takes only averages.
# - A covariance for each class gives quadratic boundaries. A shared one gives linear boundaries and a
#   posterior of the logistic (or softmax) form. A spherical one, with equal priors, picks the nearest mean.
# - Covariances need many samples. Pooling, shrinkage and principal components all make do with fewer.
# - A true assumption saves data: on Gaussian data the shared Gaussian neared the Bayes error sooner than
#   plain logistic regression. A false one can leave an error that no amount of data removes. With few
#   samples, regularising can matter more than the choice between the two.
#
# ## Quiz
#
# With equal priors, a sample lies at the same Mahalanobis distance from two classes. Which does QDA pick?
#
# - [ ] The wider class :: Its probability is spread over more room.
# - [x] The narrower class :: It pays less in $\log\det\Sigma$.
# - [ ] It is a tie :: The distance is not the only term of the log density.

# %% [markdown]
# From assignment 2: on which data do you choose the amount of shrinkage?
#
# - [ ] The training set :: It favours whatever fits it most closely.
# - [ ] The test set :: Then the test error is no longer an honest estimate.
# - [x] A validation set :: Just as for $\lambda$.

# %% [markdown]
# From assignment 4: you move a correctly classified sample, already beyond the margin, much further
# out. Whose boundary stays exactly where it was?
#
# - [x] The SVM's :: The sample had no slack, and still has none.
# - [ ] LDA's :: Every sample counts in a mean.
# - [ ] Logistic regression's :: The log loss is nearly flat out there, but never quite.

# %% [markdown]
# ## Further reading
#
# - Hastie, Tibshirani and Friedman, *The Elements of Statistical Learning* (2009), chapter 4: LDA, QDA
#   and a blend of the two.
# - Efron, "The efficiency of logistic regression compared to normal discriminant analysis" (1975): how
#   much data a true assumption saves.
# - Ng and Jordan, "On discriminative vs. generative classifiers" (2001): why learning curves can cross.
# - Bishop, *Pattern Recognition and Machine Learning* (2006), section 2.3: the Gaussian in depth, and its
#   heavy-tailed cousin, Student's $t$.
#
# *The wines were analysed by Forina and colleagues in Genoa. The tumour data are the Wisconsin Diagnostic
# Breast Cancer set of Wolberg, Street and Mangasarian. CIFAR-10 was collected by Alex Krizhevsky, Vinod
# Nair and Geoffrey Hinton, and the digits by Alpaydin and Kaynak.*
