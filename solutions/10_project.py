# %% [markdown]
# # 10. A project of your own
#
# Until now, someone else chose the model, scaled the features and set the validation data aside.
# **Given only data and a goal, can you build a classifier that works, and say honestly how well?**
#
# There are no steps to follow here. By the end you will be able to
#
# - write one procedure that copes with a table of data that you have never seen,
# - tell from a model's errors what kind of trouble it is in,
# - design features for photographs, and report a result that others can trust.
#
# Allow about four hours. You may use scikit-learn, and any code of yours from earlier assignments
# (copy it into this notebook).
#
# <!-- points -->
#
# Add cells for your experiments wherever you like. Before you hand in, turn the slow ones into
# comments, so that grading reaches your answers in time.

# %%
import numpy as np

from lecture_lib import check, hint, image_plots, plots, ready, review, slider
from lecture_lib.data import split, standardize
from lecture_lib.images import load_images
from lecture_lib.lessons import project as lesson

# %% [markdown]
# ## 1. Five problems, one classifier
#
# Your classifier will meet five kinds of problem, and is not told which is which.
#
# | Kind | What is special about it | Share of the points |
# |:--|:--|--:|
# | plain | Two classes that overlap | 10% |
# | unequal scales | Three classes, with features in very different units | 30% |
# | rare classes | One class has fewer than a tenth of the training samples | 30% |
# | curved boundaries | No straight line does much better than a guess | 15% |
# | few samples | There are hardly more samples than features | 15% |
#
# Every class matters equally, however rare it is. So we measure the **balanced error**: the share
# of each class that is misclassified, averaged over the classes.
#
# The data are made up, so their true distribution is known, and with it the **Bayes error**: the
# least that any classifier can expect. Look at the problems before you think about models.

# %% tags=["demo"]
slider(lesson.plot_problem, kind=lesson.KINDS, seed=range(5))

# %% [markdown]
# **Predict.** Of 400 training samples, 30 belong to the rare class. A model always names the common
# class. What is its balanced error?
#
# - [ ] 7.5% :: That is its share of wrong answers, in which the common class has nearly all the say.
# - [x] 50% :: It misses none of one class and all of the other.
# - [ ] 100% :: It is right on every sample of the common class.

# %% tags=["demo"]
rare = lesson.problem("rare classes", seed=0)
common = np.bincount(rare.y).argmax()
print(f"wrong answers:  {np.mean(rare.y != common):.1%}")
print(f"balanced error: {np.mean([np.mean(rare.y[rare.y == k] != common) for k in (0, 1)]):.1%}")

# %% [markdown] tags=["reveal"]
# By one measure the model looks good, and by the other it is no better than a coin. Decide what to
# measure before you train anything.

# %% [markdown]
# ### Exercise: `Classifier`
#
# A problem earns its share if your balanced error on new samples is **within 8 percentage points of
# the Bayes error**. Many methods can do it. All five problems together should take under 5 seconds.
# If your model is random, fix its seed.
#
# The check names the first trouble that it sees, and leaves the cure to you. Grading draws other
# problems of the same kinds, so a narrow pass here may be a fail there. Practise on many:
#
# ```python
# p = lesson.problem("few samples", seed=3)
# model = Classifier()
# model.fit(p.X, p.y)
# print(p.error(model.predict(p.X_new)), p.bayes_error)
# ```
#
# `lesson.plot_model(Classifier)` draws your model's decisions, whether or not it passes yet.

# %%
class Classifier:
    """Made with no arguments, as Classifier(). Add any methods that you need."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> None:
        """Learn from X (m, n), with no column of ones, and y (m,), with labels 0 to K - 1.

        Both must be left unchanged.
        """
        ### BEGIN SOLUTION
        from sklearn.model_selection import StratifiedKFold
        from sklearn.svm import SVC

        self.mean, self.spread = X.mean(axis=0), X.std(axis=0)
        Z = (X - self.mean) / self.spread
        folds = list(StratifiedKFold(3).split(Z, y))

        def machine(gamma: float) -> SVC:
            return SVC(C=1, gamma=gamma / X.shape[1], class_weight="balanced")

        def validation_error(gamma: float) -> float:
            said = np.empty_like(y)
            for train, held in folds:
                said[held] = machine(gamma).fit(Z[train], y[train]).predict(Z[held])
            return np.mean([np.mean(said[y == k] != k) for k in np.unique(y)])

        # Validation is noisy, so take the smoothest model that is nearly the best.
        errors = {gamma: validation_error(gamma) for gamma in (0.2, 2, 8)}
        chosen = min(g for g in errors if errors[g] <= min(errors.values()) + 0.04)
        self.model = machine(chosen).fit(Z, y)
        ### END SOLUTION

    def predict(self, X: np.ndarray) -> np.ndarray:
        """The label of each row of X, as an array (len(X),)."""
        ### BEGIN SOLUTION
        return self.model.predict((X - self.mean) / self.spread)
        ### END SOLUTION

# %%
check(Classifier)

# %% [markdown]
# **Predict.** The plain problem and the one with a rare class have the same two clouds, turned
# differently. Where does a model with a low balanced error put its boundary when one class is rare?
#
# - [ ] Tightly around the rare class :: That gives fewer wrong answers, and misses much of that class.
# - [x] About midway between the clouds, as before :: Each class counts equally, whatever its size.
# - [ ] Beyond the common class :: That would miss most of the common class.

# %% tags=["demo"]
if ready(Classifier):
    lesson.plot_model(Classifier)

# %% [markdown] tags=["reveal"]
# In the middle picture, many samples of the common class lie in the rare class's region. That is the
# price of finding the rare one. How often a class was collected need not be how much it matters.

# %% [markdown]
# ## 2. How good is the winner?
#
# To tune is to try many models and keep the best. Here are 200 models, each right on any sample with
# probability 70%, independently of the others. We score them on 100 validation samples, and then on
# 1,000 test samples.
#
# **Predict.** What will the winner of the validation score?
#
# - [ ] About 70% both times :: A typical model does. The winner was picked for its luck.
# - [x] About 80% in validation, and 70% in the test :: Its luck does not carry over to new samples.
# - [ ] About 80% both times :: It is no better than the other 199.

# %% tags=["demo"]
luck = np.random.default_rng(0)
lesson.plot_winner(luck.binomial(100, 0.7, 200) / 100, luck.binomial(1000, 0.7, 200) / 1000)

# %% [markdown] tags=["reveal"]
# A score that was used to choose a model flatters it. An accuracy $a$ on $m$ samples has a standard
# error of $\sqrt{a(1-a)/m}$, here 4.6 percentage points, and the best of 200 is two or three of those
# above the truth.

# %% [markdown]
# ### Question 1
#
# Describe your `Classifier`. What in it deals with each of the four difficulties? How did you choose
# its settings, and how would you estimate its error on a real table, whose Bayes error nobody knows?

# %% [markdown] question="project_design" points=4
# Many designs are sound. Mine standardises each feature by the training mean and spread, so that
# units do not decide distances. It is an SVM that weights each class inversely to its size, so that
# the rare one counts equally. An RBF kernel bends the boundary. A modest C and a preference for wide
# kernels keep it from memorising a few samples.
#
# The width is chosen inside `fit` by the balanced error in 3-fold validation. That score flatters the
# winner, so on a real table I would first set a test set aside, with every class in it, use it once,
# and give the standard error too.
#
# Marking:
# - 1 point: ties parts of the design to unequal scales and to rare classes.
# - 1 point: ties parts of the design to curved boundaries and to few samples.
# - 1 point: chose the settings by the error on samples that were not trained on.
# - 1 point: would estimate the error on data that played no part in any choice.

# %% tags=["demo"]
review("project_design")

# %% [markdown]
# **A good place to stop.** To come back, click the next cell and choose Run > Run All Above Selected Cell.

# %% [markdown]
# ## 3. The CIFAR-10 challenge
#
# In assignment 3, a linear classifier on pixels was right on about 40% of CIFAR-10. **How far can you
# get with better features?** Keep to the classifiers of this course, with no pretrained network and
# no other images. 50% is a good start, 60% is strong, and nearly 70% is possible in under a minute.
# (Offline you get small digits, on which pixels alone score over 90%. Compare with that instead.)

# %% tags=["demo"]
images = load_images()
image_plots.samples(images)

# %% [markdown]
# **Predict.** We move a picture two pixels to the right. Measured by the distance between pixel
# values, how much does it change, compared with swapping it for an unrelated picture?
#
# - [ ] Not at all :: It shows the same thing, but each value is now compared with another's.
# - [ ] By under a tenth as much :: That holds only for a picture with hardly any edges.
# - [x] By over a third as much :: Wherever there is an edge, light now lies on dark. On the tiny
#   offline digits, the move changes even more than the swap.

# %% tags=["demo"]
some = images.train_images[:500].astype(float)
for change, other in (("moved", np.roll(some, 2, axis=2)), ("swapped", np.roll(some, 1, axis=0))):
    distances = np.linalg.norm((some - other).reshape(len(some), -1), axis=1)
    print(f"{change:8} mean distance {distances.mean():.0f}")

# %% [markdown] tags=["reveal"]
# Pixels say exactly where the light is, and little about what is there. A good feature changes with
# the object, and hardly at all with a small shift.

# %% [markdown]
# ### Exercise: `ImageClassifier`
#
# The check is only an entry test. It uses 90 made-up pictures of 12 by 12 pixels, in three classes of
# stripes, and asks for an error of at most 15% within a few seconds. So take the size of the pictures
# and the number of classes from the data. Your CIFAR-10 accuracy earns no points: your report does.
#
# Experiment on a few thousand training images, with others held out by `split`. Leave the test images
# alone until you have decided everything. All the training images take 1.2 GB as `float64`, so compute
# features for a block at a time.

# %%
class ImageClassifier:
    """Made with no arguments, as ImageClassifier(). Add any methods that you need."""

    def fit(self, images: np.ndarray, y: np.ndarray) -> None:
        """Learn from images (m, side, side, 3), uint8, and y (m,), with labels 0 to K - 1.

        The side is 8 or more. Both arrays must be left unchanged.
        """
        ### BEGIN SOLUTION
        rng = np.random.default_rng(0)
        size = min(6, images.shape[1] // 2)

        def patches(block: np.ndarray) -> np.ndarray:
            """(pictures, positions, values), each with its brightness and contrast removed."""
            windows = np.lib.stride_tricks.sliding_window_view(block, (size, size), axis=(1, 2))
            P = windows[:, ::2, ::2].astype(np.float32, order="C").reshape(len(block), -1, 3 * size**2)
            P -= P.mean(axis=2, keepdims=True)
            P /= np.sqrt(np.einsum("ijk,ijk->ij", P, P) / P.shape[2] + 100)[..., None]
            return P

        # The filters are patches taken at random, compared after whitening.
        sample = patches(images[rng.permutation(len(y))[:500]])
        across = round(sample.shape[1] ** 0.5)
        sample = sample.reshape(-1, sample.shape[2])
        centre = sample.mean(axis=0)
        variances, axes = np.linalg.eigh(np.cov(sample.T))
        whiten = axes / np.sqrt(variances + 0.1)
        chosen = (rng.choice(sample, min(384, 16 + len(y) // 40)) - centre) @ whiten
        chosen /= np.linalg.norm(chosen, axis=1, keepdims=True)
        filters = (whiten @ chosen.T).astype(np.float32)
        thresholds = centre @ filters

        # Each filter's response is averaged over 3 by 3 regions that overlap.
        bands = np.abs(np.linspace(0, 1, across) - np.array([[0.15], [0.5], [0.85]])) < 0.26
        regions = np.kron(*[bands / bands.sum(axis=1, keepdims=True)] * 2).astype(np.float32)

        def pooled(block: np.ndarray) -> np.ndarray:
            P = patches(block)
            responses = P.reshape(-1, P.shape[2]) @ filters
            responses -= thresholds
            np.maximum(responses, 0, out=responses)
            return np.sqrt(regions @ responses.reshape(*P.shape[:2], -1)).reshape(len(P), -1)

        def features(many: np.ndarray) -> np.ndarray:
            F = np.empty((len(many), 9 * filters.shape[1]), dtype=np.float32)
            for start in range(0, len(many), 8):
                F[start : start + 8] = pooled(many[start : start + 8])
            return F

        # On top, Gaussians with one shrunk covariance, as in assignment 6.
        F = features(images)
        means = np.array([F[y == k].mean(axis=0) for k in range(y.max() + 1)])
        for row, label in zip(F, y):
            row -= means[label]
        covariance = (F.T @ F).astype(float) / len(y)
        shrinkage = 0.02 + 0.2 * F.shape[1] / len(y)
        covariance[np.diag_indices_from(covariance)] += shrinkage * covariance.diagonal().mean()
        self.features, self.W = features, np.linalg.solve(covariance, means.T)
        self.b = -np.sum(means.T * self.W, axis=0) / 2

        # A mirrored cat is a cat, but a mirrored 2 is no 2. Let the training images say which holds.
        as_given, mirrored = (
            np.mean(np.argmax(features(images[:500, :, ::way]) @ self.W + self.b, axis=1) == y[:500])
            for way in (1, -1)
        )
        self.ways = (1, -1) if mirrored > 0.8 * as_given else (1,)
        ### END SOLUTION

    def predict(self, images: np.ndarray) -> np.ndarray:
        """The label of each picture, as an array (len(images),)."""
        ### BEGIN SOLUTION
        scores = sum(self.features(images[:, :, ::way]) @ self.W + self.b for way in self.ways)
        return scores.argmax(axis=1)
        ### END SOLUTION

# %%
check(ImageClassifier)

# %% [markdown]
# The next cell is the final test. It trains on all the training images and scores the test images.
# Run it when you have finished choosing. If you go back and change something afterwards, say so in
# your report.

# %% tags=["demo"]
if ready(ImageClassifier):
    final = ImageClassifier()
    final.fit(images.train_images, images.train_labels)
    lesson.plot_test(images, final.predict(images.test_images))

# %% [markdown]
# ### Question 2
#
# Write a report of about 200 words. Say which data you used, and describe your features and
# classifier well enough for a classmate to rebuild them. Compare at least two designs on validation
# data. Give your test accuracy with its standard error, and how often you looked at it. End with
# what the model still gets wrong, and what you would try next.
#
# A modest result that is honestly reported earns full points, and so does one on the digits.

# %% [markdown] question="project_report" points=6
# I used a JPEG copy of CIFAR-10. I cut a 6 by 6 patch at every second pixel, remove its brightness and
# contrast, and whiten it. Its dot products with 384 random training patches, clipped below at 0, are
# averaged over 3 by 3 overlapping regions. Their square roots are the 3,456 features. They say which
# edges and colours occur and roughly where, so a small shift hardly changes them. The classifier is
# Gaussians with one shrunk covariance. I add the scores of each picture and its mirror image.
#
# I compared about a dozen designs, training on 10,000 images (with 266 filters) and validating on
# 5,000 others. Pixels gave 37.2%, patches without whitening 58.7%, with whitening 65.1%, and with
# mirroring too 66.5%. The standard error is 0.7 percentage points, so the last gain is the least sure.
#
# Trained on all 50,000 images, it is right on 69.5% of the test images, with a standard error of 0.5
# points. I looked twice: an earlier design scored 67.9%, and I then went back to the validation images.
#
# Vehicles are easier than most animals. About one cat in six is called a dog, and one dog in six a
# cat. Their fur gives similar patches, so next I would add features that see larger shapes.
#
# Marking:
# - 1 point: describes the features and the classifier well enough to rebuild them.
# - 1 point: gives a reason why these features should beat pixels.
# - 2 points: compares at least two designs, with numbers, on held-out training images.
# - 1 point: gives the test accuracy, its standard error, and how often it was looked at.
# - 1 point: names a pattern in the mistakes, and a next step that follows from it.
#
# The accuracy itself earns nothing, and a report on the digits is marked in the same way.

# %% tags=["demo"]
review("project_report")

# %% [markdown]
# ## Recap
#
# - Choose the measure first. With rare classes, the share of right answers can hide a useless model.
# - Scaling and tuning are part of training, so they belong inside `fit`.
# - Compare the training error with the error on new samples. If both are high, the model is too
#   simple. If only the second is, it is overfitted.
# - A score that chose the model flatters it. Test once, and give the standard error.
# - A classifier sees only its features. Good ones keep what matters and ignore the rest.
#
# ## Quiz
#
# The Bayes error is 10%. A model has a training error of 0% and a validation error of 25%. What is wrong?
#
# - [ ] It is too simple :: Then it would do badly on its training samples too.
# - [x] It is overfitted :: To beat the Bayes error by so much, it must have learnt the noise.
# - [ ] Nothing can be done :: There are 15 percentage points to gain.
#
# Which mean and spread should `predict` use to standardise new samples?
#
# - [x] Those of the training samples :: The model was fitted in those units.
# - [ ] Those of the new samples :: Then a sample's label would depend on which others came with it.
# - [ ] None :: The model would get numbers unlike any that it was trained on.
#
# Two models score 71% and 72% on 500 validation images. Which is better?
#
# - [ ] The second, clearly :: The difference is five images.
# - [x] It is too close to say :: Each score has a standard error of about 2 percentage points.
# - [ ] The first, since it overfits less :: These two numbers say nothing about overfitting.
#
# ## Further reading
#
# - Hastie, Tibshirani and Friedman, *The Elements of Statistical Learning* (2009), section 7.10: the
#   wrong and the right way to cross-validate.
# - Dalal and Triggs, *Histograms of Oriented Gradients for Human Detection* (2005): features by design.
# - Coates, Lee and Ng, *An Analysis of Single-Layer Networks in Unsupervised Feature Learning* (2011):
#   features from the data, on CIFAR-10.
#
# *CIFAR-10 was collected and labelled by Alex Krizhevsky, Vinod Nair and Geoffrey Hinton. The digits
# that stand in for it are those of Alpaydin and Kaynak. The other data are made up.*
