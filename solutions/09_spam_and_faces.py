# %% [markdown]
# # 9. Spam and faces
#
# Most text messages are not spam, and almost no part of a photograph is a face. A classifier that
# always says "no" is nearly always right, and quite useless. **How do you find something rare, and
# how do you tell whether you have done it well?**
#
# You build a spam filter and a face detector. By the end you will be able to
#
# - turn text into vectors, and split it so that the test is fair,
# - judge a classifier by its confusion matrix, precision, recall and ROC curve,
# - choose a threshold from what each kind of mistake costs,
# - turn a classifier into a detector, train it on its own false alarms, and ask on whom it fails.
#
# Allow four hours, in two sittings. You need the gradient from assignment 1, and the ideas of the SVM
# from 4 and 5. This time scikit-learn trains the SVMs, and you write what goes around them.
#
# <!-- points -->
#
# As before, use `check` and `hint(name)` freely.

# %%
import re
from collections import Counter
from collections.abc import Callable

import numpy as np

from lecture_lib import check, hint, own_loss, plots, ready, remembered, review, slider
from lecture_lib.data import add_ones, split
from lecture_lib.lessons import faces, spam
from lecture_lib.sms import load_messages

# %% [markdown]
# ## 1. Two filters that learn nothing
#
# We have 5,574 real text messages, with $y = 1$ for spam and $y = 0$ for a wanted one. The first run
# downloads them (200 kB). Offline you get made-up ones, and your figures will differ from the text's.
#
# Before any learning, try two cheats on a random split. One delivers everything. The other memorises
# the training spam, and blocks a message only if it is one of those, letter for letter.

# %% tags=["demo"]
messages = load_messages()
seen, seen_labels, unseen, unseen_labels = split(messages.texts, messages.labels)
memorised = set(seen[seen_labels == 1])
caught = [text in memorised for text in unseen[unseen_labels == 1]]
print(f"{messages.name}: {len(messages.texts):,} messages, {messages.labels.mean():.0%} spam")
print(f"Delivering everything has a test accuracy of {np.mean(unseen_labels == 0):.1%}.")
print(f"Memorising catches {sum(caught)} of the {len(caught)} spam messages in the test set.")

# %% [markdown]
# The first cheat shows that accuracy flatters when one class is rare. The second shows a **leak**:
# the same message is sent to many people, so copies land on both sides of the split. We want to know
# how a filter does on *new* messages, so copies must go before we split.
#
# What counts as a copy? Our model will see only a message's **words**, in lower case. We also turn
# every digit into 0, so that all telephone numbers of one length become one word. Messages with the
# same words are copies.

# %% tags=["demo"]
def words_of(text: str) -> list[str]:
    return re.findall("[a-z0]+", re.sub("[0-9]", "0", text.lower()))


one_of_each = list({tuple(words_of(text)): i for i, text in enumerate(messages.texts)}.values())
train_texts, y_train, test_texts, y_test = split(messages.texts[one_of_each], messages.labels[one_of_each])

in_messages = Counter(word for text in train_texts for word in sorted(set(words_of(text))))
known_words = [word for word, count in in_messages.most_common() if count >= 2]
vocabulary = {word: column for column, word in enumerate(known_words)}
print(words_of("WIN £250! Call 555 0199"))
print(f"{len(y_train):,} messages to train on, {len(y_test):,} to test on, {len(vocabulary):,} words")

# %% [markdown]
# ## 2. From words to vectors
#
# The **vocabulary** gives a column to each word that occurs in at least two *training* messages. A
# message becomes a row that says how often it uses each. This is a **bag of words**: their order is
# lost. A new message may hold words that have no column, and we skip those.
#
# ### Exercise: `count_words`
#
# Plain loops are right for this one.

# %%
def count_words(documents: list[list[str]], vocabulary: dict[str, int]) -> np.ndarray:
    """How often each document uses each word of the vocabulary.

    documents: m lists of words.  vocabulary: n words, each with its column, 0 to n - 1.
    Returns: (m, n).
    """
    ### BEGIN SOLUTION
    counts = np.zeros((len(documents), len(vocabulary)))
    for row, document in enumerate(documents):
        for word in document:
            if word in vocabulary:
                counts[row, vocabulary[word]] += 1
    return counts
    ### END SOLUTION

# %%
check(count_words)

# %% tags=["demo"]
EXAMPLES = ["You win a prize, a free prize!", "Are you free?", "You are late", "Call me, you oaf"]
FEW_WORDS = {word: i for i, word in enumerate(["you", "a", "are", "free", "call", "late", "win", "prize"])}


@remembered
def word_counts() -> list[np.ndarray]:
    """Of the training messages, and of the test messages."""
    return [count_words([words_of(text) for text in texts], vocabulary) for texts in (train_texts, test_texts)]


if ready(count_words):
    spam.plot_vectors(count_words([words_of(text) for text in EXAMPLES], FEW_WORDS), list(FEW_WORDS), EXAMPLES)
    print(f"In the whole training matrix, {np.mean(word_counts()[0] == 0):.1%} of the entries are 0.")

# %% [markdown]
# A matrix that is mostly zeros is **sparse**. SciPy's `csr_array` stores only the other entries,
# and we shall hand our vectors to the SVM in that form.
#
# Raw counts have two faults. A word such as "you" is everywhere and says little, yet it counts as much
# as "prize". And a long message has a long vector, whatever it is about. **TF-IDF** (term frequency
# times inverse document frequency) mends both. Suppose that word $j$ occurs in $d_j$ of the $m$
# training messages.
#
# 1. Multiply its count by $\;\log\dfrac{1 + m}{1 + d_j} + 1$. That is 1 for a word in every message,
#    and more for a rare one. The ones in the fraction keep it finite when $d_j = 0$.
# 2. Divide each row by its Euclidean length. A row of zeros stays as it is.
#
# ### Exercise: `tf_idf`
#
# As with standardising, what is learnt ($m$ and $d_j$) comes from the training set alone.

# %%
def tf_idf(counts: np.ndarray, train_counts: np.ndarray) -> np.ndarray:
    """The TF-IDF vector of each row of counts.

    counts: (k, n), which must be left unchanged.  train_counts: (m, n).
    Returns: (k, n). Each row has length 1, or is all 0.
    """
    ### BEGIN SOLUTION
    holding = np.sum(train_counts > 0, axis=0)
    weighted = counts * (np.log((1 + len(train_counts)) / (1 + holding)) + 1)
    lengths = np.linalg.norm(weighted, axis=1, keepdims=True)
    return weighted / np.where(lengths > 0, lengths, 1)
    ### END SOLUTION

# %%
check(tf_idf)

# %% tags=["demo"]
if ready(count_words, tf_idf):
    few_counts = count_words([words_of(text) for text in EXAMPLES], FEW_WORDS)
    spam.plot_vectors(tf_idf(few_counts, few_counts), list(FEW_WORDS), EXAMPLES)

# %% [markdown]
# In every row "you" now has the smallest entry that is not 0.
#
# We train a linear SVM on your vectors. Each word gets one weight, so we can read what it has learnt.

# %% tags=["demo"]
@remembered
def spam_filter() -> tuple:
    """The trained SVM, and the training and test vectors."""
    from scipy.sparse import csr_array
    from sklearn.svm import LinearSVC

    X_train, X_test = (csr_array(tf_idf(counts, word_counts()[0])) for counts in word_counts())
    return LinearSVC(C=1, random_state=0).fit(X_train, y_train), X_train, X_test


if ready(count_words, tf_idf):
    spam.plot_words(known_words, spam_filter()[0].coef_[0])

# %% [markdown]
# Nobody told it that spam asks you to ring a long number or to text a short one. But with the real
# messages, two odd words count against spam: what are "lt" and "gt"? Many of the wanted messages had their numbers masked before publication, with a mark whose
# brackets became those two words. The filter has learnt how the data were collected, which will not help
# it on your phone. Reading the weights is how you find such things out.
#
# Now write a message of your own. Can you get an advertisement past the filter by adding friendly words?

# %% tags=["demo"]
MESSAGE = "Sorry I am late! Claim your free prize now: text WIN to 55501"

if ready(count_words, tf_idf):
    svm = spam_filter()[0]
    vector = tf_idf(count_words([words_of(MESSAGE)], vocabulary), word_counts()[0])[0]
    spam.plot_verdict(known_words, svm.coef_[0] * vector, svm.intercept_[0])

# %% [markdown]
# ## 3. Two kinds of mistake
#
# Call the rare class that we look for **positive**. A filter can go wrong in two ways, and the
# **confusion matrix** keeps them apart. Its row is the truth, and its column is the prediction.
#
# | | predicted 0 | predicted 1 |
# |:--|:--|:--|
# | **truly 0** | true negatives, TN | false positives, FP: **false alarms** |
# | **truly 1** | false negatives, FN: **misses** | true positives, TP |
#
# ### Exercise: `confusion_counts`

# %%
def confusion_counts(y: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """The confusion matrix.

    y, predicted: (m,), integers that are each 0 or 1.
    Returns: (2, 2), laid out as [[TN, FP], [FN, TP]].
    """
    ### BEGIN SOLUTION
    return np.array([[np.sum((y == row) & (predicted == column)) for column in (0, 1)] for row in (0, 1)])
    ### END SOLUTION

# %%
check(confusion_counts)

# %% [markdown]
# For a rival we take **naive Bayes**, the classic spam filter. Like the Gaussian classifiers of
# assignment 6, it models each class and applies Bayes' rule. Its model is that a message's words are
# drawn independently, each as often as it occurs in that class's training messages.

# %% tags=["demo"]
@remembered
def verdicts() -> dict[str, np.ndarray]:
    from scipy.sparse import csr_array
    from sklearn.naive_bayes import MultinomialNB

    svm, _, X_test = spam_filter()
    train_counts, test_counts = word_counts()
    return {
        "deliver everything": np.zeros_like(y_test),
        "naive Bayes": MultinomialNB().fit(csr_array(train_counts), y_train).predict(test_counts),
        "linear SVM": svm.predict(X_test),
    }


if ready(count_words, tf_idf, confusion_counts):
    for ax, (name, said) in zip(plots.panels(3, messages.name), verdicts().items()):
        spam.plot_confusion(ax, confusion_counts(y_test, said), f"{name}: accuracy {np.mean(said == y_test):.1%}")

# %% [markdown]
# The top left corner swamps the accuracy. Two better measures leave it out.
#
# - **Precision:** of the messages that were blocked, what share were spam?
# - **Recall:** of the spam, what share was blocked?
#
# Either is easy to get alone: block only the surest message, or block them all. The **F1 score** is
# their harmonic mean, $2PR / (P + R)$ for precision $P$ and recall $R$. It is high only if both are.
#
# ### Exercise: `precision_recall`
#
# Turn the two questions into fractions of TP, FP and FN.

# %%
def precision_recall(confusion: np.ndarray) -> tuple[float, float, float]:
    """Precision, recall and F1. With no true positives, all three are 0.

    confusion: (2, 2), laid out as [[TN, FP], [FN, TP]].
    Returns: (precision, recall, f1).
    """
    ### BEGIN SOLUTION
    (_, fp), (fn, tp) = confusion
    if tp == 0:
        return 0.0, 0.0, 0.0
    precision, recall = tp / (tp + fp), tp / (tp + fn)
    return precision, recall, 2 * precision * recall / (precision + recall)
    ### END SOLUTION

# %%
check(precision_recall)

# %% [markdown]
# **Predict.** We add a fourth filter, which blocks everything. About one message in eight is spam. What is
# its F1 score, roughly?
#
# - [ ] 0 :: It has true positives: it catches all the spam.
# - [x] 0.2 :: Recall is 1 and precision is about 0.12. A harmonic mean stays near the smaller.
# - [ ] 0.56 :: That is the ordinary mean of its precision and recall.

# %% tags=["demo"]
if ready(count_words, tf_idf, confusion_counts, precision_recall):
    from sklearn.metrics import f1_score

    print(f"{messages.name:20}  accuracy  precision  recall      F1   scikit-learn's F1")
    for name, said in ({"block everything": np.ones_like(y_test)} | verdicts()).items():
        precision, recall, f1 = precision_recall(confusion_counts(y_test, said))
        print(
            f"{name:20}{np.mean(said == y_test):10.3f}{precision:11.3f}{recall:8.3f}{f1:8.3f}"
            f"{f1_score(y_test, said, zero_division=0):20.3f}"
        )

# %% [markdown] tags=["reveal"]
# F1 sees through both of the filters that ignore the message. The two real ones are close: with
# fewer than 200 spam messages in the test set, a handful of messages decides between them.

# %% [markdown]
# ## 4. Moving the threshold
#
# The SVM blocks a message when its score is above 0. Any other **threshold** gives another filter, with
# no new training. To see them all at once, plot two rates for each threshold:
#
# - the **false positive rate**, the share of the *negatives* that score above it, and
# - the **true positive rate**, the share of the *positives* that do. This is the recall.
#
# The result is the **ROC curve** (receiver operating characteristic, a name from radar). Guessing gives
# the diagonal, and a perfect classifier reaches the top left corner.
#
# ### Exercise: `roc_points`

# %%
def roc_points(scores: np.ndarray, y: np.ndarray, thresholds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The two rates when 1 is predicted for scores strictly above each threshold.

    scores: (m,).  y: (m,), each 0 or 1, with both present.  thresholds: (t,).
    Returns: (false positive rates, true positive rates), each (t,).
    """
    ### BEGIN SOLUTION
    flagged = scores > thresholds[:, None]
    return flagged[:, y == 0].mean(axis=1), flagged[:, y == 1].mean(axis=1)
    ### END SOLUTION

# %%
check(roc_points)

# %% [markdown]
# We are about to choose a threshold, so the test set must stay out of it. We use **cross-validated
# scores**: each training message is scored by an SVM that was fitted to the other four fifths.
#
# **Predict.** You lower the threshold from 0 to $-0.75$. What happens?
#
# - [x] Recall rises and precision falls :: More is blocked, and most of the newcomers are wanted messages.
# - [ ] Precision rises and recall falls :: That is the way of a higher threshold, which blocks less.
# - [ ] Both rise :: The scores are the same, so the classes overlap as much as before.

# %% tags=["demo"]
THRESHOLDS = np.linspace(-2, 2, 161)


@remembered
def validation_scores() -> np.ndarray:
    from sklearn.model_selection import cross_val_predict

    svm, X_train, _ = spam_filter()
    return cross_val_predict(svm, X_train, y_train, cv=5, method="decision_function")


def draw_threshold(left: plots.Axes, right: plots.Axes, threshold: float = 0.0) -> None:
    scores = validation_scores()
    precision, recall, _ = precision_recall(confusion_counts(y_train, (scores > threshold).astype(int)))
    spam.plot_scores(left, scores, y_train, threshold)
    left.set_title(f"Precision {precision:.3f}, recall {recall:.3f}")
    right.plot(*roc_points(scores, y_train, THRESHOLDS))
    right.plot(*roc_points(scores, y_train, np.array([threshold])), "o", color="black")
    right.set(xlabel="false positive rate", ylabel="true positive rate", xlim=(-0.005, 0.25), ylim=(0, 1.02))
    right.set_title("The left quarter of your ROC curve")


if ready(count_words, tf_idf, confusion_counts, precision_recall, roc_points):
    slider(draw_threshold, panels=2, threshold=np.arange(-0.75, 1.1, 0.25))

# %% [markdown] tags=["reveal"]
# The last few spam messages hide among the wanted ones, and each costs many false alarms to catch.

# %% [markdown]
# Which point of the curve is best? The data cannot say. A missed spam wastes a moment, and a blocked
# message from your doctor may matter a great deal. Put a price on each kind of mistake, and take the
# threshold at which the whole bill is least.
#
# ### Exercise: `cheapest_threshold`
#
# Write the bill in terms of the confusion matrix first. Is it made of counts, or of rates?

# %%
def cheapest_threshold(
    scores: np.ndarray, y: np.ndarray, thresholds: np.ndarray, alarm_cost: float, miss_cost: float
) -> float:
    """The threshold with the least total cost, when 1 is predicted for scores strictly above it.

    scores, y: (m,).  thresholds: (t,).  Each cost is that of one mistake.
    Returns: one of the thresholds. If several tie, any of them will do.
    """
    ### BEGIN SOLUTION
    flagged = scores > thresholds[:, None]
    alarms = np.sum(flagged & (y == 0), axis=1)
    misses = np.sum(~flagged & (y == 1), axis=1)
    return thresholds[np.argmin(alarm_cost * alarms + miss_cost * misses)]
    ### END SOLUTION

# %%
check(cheapest_threshold)

# %% tags=["demo"]
if ready(count_words, tf_idf, confusion_counts, cheapest_threshold):
    svm, _, X_test = spam_filter()
    prices = {"A miss costs 20": (1, 20), "Equal costs": (1, 1), "A false alarm costs 20": (20, 1)}
    for ax, (name, costs) in zip(plots.panels(3, "Your thresholds, on the test messages"), prices.items()):
        chosen = cheapest_threshold(validation_scores(), y_train, THRESHOLDS, *costs)
        said = (svm.decision_function(X_test) > chosen).astype(int)
        spam.plot_confusion(ax, confusion_counts(y_test, said), f"{name}\nthreshold {chosen:.2f}")

# %% [markdown]
# One SVM has become three filters. The dearer a false alarm, the higher the threshold.
#
# ### Question 1
#
# A filter has a recall of 90% and a false positive rate of 1%. It serves two inboxes of 10,000 messages,
# one with 2,000 spam messages and one with 100. Work out its precision in each. Why does its point on the
# ROC curve not warn you of the difference?

# %% [markdown] question="two_inboxes" points=2
# In the first inbox it blocks 1,800 spam messages and 80 wanted ones, so its precision is 1800/1880, or 96%. In
# the second it blocks 90 and 99, so its precision is 90/189, or 48%: most of what it blocks is wanted.
#
# Each rate of the ROC curve is a share of one class, so neither changes with the mix of the classes.
# Precision compares counts from both classes, and so it falls as the positives become rarer.
#
# Marking:
# - 1 point: finds precisions of about 96% and 48%.
# - 1 point: says that each ROC rate is taken within one class, so ignores how rare spam is.

# %% tags=["demo"]
review("two_inboxes")

# %% [markdown]
# **A good place to stop.** To come back, click the next cell and choose Run > Run All Above Selected Cell.

# %% [markdown]
# ## 5. From a classifier to a detector
#
# Now for something far rarer than spam. We have 100 faces and 100 pieces of background, each 19 by 19
# pixels. A face's pixels change with the lamp and the skin, but its *edges* stay much the same. So
# `faces.describe` cuts a patch into 36 cells, and adds up in each how steeply the brightness rises in
# each of 8 directions. It scales these 288 numbers to length 1, as you did with the messages. They are
# a **histogram of oriented gradients**: a bag of edges for each cell.

# %% tags=["demo"]
def face_svm() -> object:
    from sklearn.svm import SVC

    return SVC(kernel="rbf", C=10, gamma=1.0)


def show_patches() -> None:
    from sklearn.model_selection import cross_val_score

    patches, is_face = faces.patches()
    left, middle, right = plots.panels(3)
    faces.plot_patches(left, patches[:20], 5, "Faces")
    faces.plot_patches(middle, patches[100:120], 5, "Background")
    faces.plot_description(right, patches[:100].mean(axis=0), "The mean face: strokes point to the light")
    accuracy = cross_val_score(face_svm(), faces.describe(patches), is_face, cv=5).mean()
    print(f"An RBF SVM tells them apart with a cross-validated accuracy of {accuracy:.1%}.")


show_patches()

# %% [markdown]
# That SVM says *whether* a patch is a face. A **detector** must say *where* the faces are. The simplest
# way is to ask about every place: slide a square **window** over the photograph, moving it `stride`
# pixels at a time.
#
# ### Exercise: `sliding_windows`
#
# The first window's top left corner is at row 0 and column 0. Go in reading order, along each row
# before moving down, and take every window that fits wholly inside the image.

# %%
def sliding_windows(image: np.ndarray, side: int, stride: int) -> tuple[np.ndarray, np.ndarray]:
    """Every window, and where it is.

    image: (height, width), each at least `side`.
    Returns: (windows, corners). windows: (k, side, side).  corners: (k, 2), each (top, left).
    """
    ### BEGIN SOLUTION
    tops = range(0, image.shape[0] - side + 1, stride)
    lefts = range(0, image.shape[1] - side + 1, stride)
    corners = [(top, left) for top in tops for left in lefts]
    windows = [image[top : top + side, left : left + side] for top, left in corners]
    return np.array(windows), np.array(corners)
    ### END SOLUTION

# %%
check(sliding_windows)

# %% [markdown]
# A window fits faces of only one size. For larger ones we shrink the photograph again and again, which
# makes a **pyramid**, and slide the same window over each level. Multiplying by the level's factor takes
# a window back to the photograph, as a **box** (top, left, bottom, right).

# %% tags=["demo"]
def scan(image: np.ndarray, stride: int) -> tuple[np.ndarray, np.ndarray]:
    """The windows of every level, and their boxes in the image."""
    windows, boxes = [], []
    for factor, level in faces.pyramid(image):
        found, corners = sliding_windows(level, faces.SIDE, stride)
        windows.append(found)
        boxes.append(factor * np.hstack([corners, corners + faces.SIDE]))
    return np.concatenate(windows), np.concatenate(boxes)


astronaut = faces.photo("astronaut.png")

if ready(sliding_windows):
    for ax, (factor, level) in zip(plots.panels(3), list(faces.pyramid(astronaut))[2:7:2]):
        windows, corners = sliding_windows(level, faces.SIDE, 9)
        columns = np.sum(corners[:, 0] == 0)
        faces.plot_patches(ax, windows, columns, f"Shrunk {factor:.1f} times: {len(windows)} windows")

# %% [markdown]
# To score a detector we must say when two boxes show the same thing. The usual measure of **overlap** is
# the area that they share, divided by the area that they cover together: *intersection over union*.
# It is 1 for equal boxes and 0 for separate ones.
#
# ### Exercise: `box_overlap`
#
# The shared part is itself a box. Sketch two boxes and find its four sides. What do your formulas give
# when the boxes do not meet?

# %%
def box_overlap(box: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """The intersection over union of one box with each of several.

    box: (4,).  boxes: (k, 4).  Each is (top, left, bottom, right), and its height is bottom - top.
    Returns: (k,), from 0 to 1.
    """
    ### BEGIN SOLUTION
    sides = np.minimum(box[2:], boxes[:, 2:]) - np.maximum(box[:2], boxes[:, :2])
    shared = np.prod(np.maximum(sides, 0), axis=1)
    areas = np.prod(box[2:] - box[:2]) + np.prod(boxes[:, 2:] - boxes[:, :2], axis=1)
    return shared / (areas - shared)
    ### END SOLUTION

# %%
check(box_overlap)

# %% [markdown]
# We train on the 200 patches and their mirror images, and search the astronaut's photograph, which no
# training will use. We have put a box round her face. A window that scores above 0 and overlaps that
# mark by less than 0.2 is a false alarm.
#
# **Predict.** The SVM was right about nearly every patch. How many false alarms will it raise here?
#
# - [ ] None, or one or two :: That might hold for 200 windows. How many has a photograph?
# - [ ] About twenty :: Even an error rate of 1% would give more.
# - [x] Hundreds :: A small share of a very large number is a large number.

# %% tags=["demo"]
def train_detector(more_negatives: np.ndarray) -> Callable:
    """A function from described windows to their scores."""
    patches, is_face = faces.patches()
    X = np.vstack([faces.describe(patches), faces.describe(patches[:, :, ::-1]), more_negatives])
    y = np.concatenate([is_face, is_face, np.zeros(len(more_negatives), dtype=int)])
    return faces.scorer(face_svm().fit(X, y))


@remembered
def astronaut_windows() -> tuple[np.ndarray, np.ndarray]:
    windows, boxes = scan(astronaut, stride=2)
    return faces.describe(windows), boxes


def draw_alarms(ax: plots.Axes, detector: Callable, name: str) -> None:
    X, boxes = astronaut_windows()
    alarms = (detector(X) > 0) & (box_overlap(faces.FACE, boxes) < 0.2)
    faces.plot_boxes(ax, astronaut, boxes[alarms], f"{name}\nfalse alarms: {alarms.sum()} in {len(X):,} windows")


NO_MORE = np.empty((0, 288))

if ready(sliding_windows, box_overlap):
    draw_alarms(plots.panels(), train_detector(NO_MORE), "Trained on the patches alone")

# %% [markdown] tags=["reveal"]
# This is Question 1 again, with positives that are rarer still. And 100 pieces of background
# cannot show the SVM everything that is not a face.

# %% [markdown]
# ## 6. Learning from false alarms
#
# Negatives are free: every window of a photograph with no face in it is one. But there are too many to
# train on, and most would change nothing. An SVM depends only on its support vectors, so a new negative
# matters only if it violates the margin. The worst of those are the **hard negatives**. We add them,
# train again, and repeat.
#
# ### Exercise: `hard_negatives`
#
# In assignment 4 a sample with label $-1$ or $+1$ violated the margin when label times score was below 1.
# For which scores does a negative do so?

# %%
def hard_negatives(scores: np.ndarray, count: int) -> np.ndarray:
    """Of the negatives that violate the margin, the `count` worst, or all if there are fewer.

    scores: (k,), the SVM's scores of windows that hold no face.
    Returns: their indices in scores, the highest score first.
    """
    ### BEGIN SOLUTION
    order = np.argsort(-scores)
    return order[scores[order] > -1][:count]
    ### END SOLUTION

# %%
check(hard_negatives)

# %% [markdown]
# Our negatives come from five photographs: a cup, a rocket, some coins, a motorcycle and a clock. We take
# three rounds of up to 150. To be fair, a second detector gets just as many, picked at random.
#
# **Predict.** Which will raise fewer false alarms on the astronaut?
#
# - [ ] The one with random negatives :: They are typical, but the SVM already rejects a typical window.
# - [x] The one with hard negatives :: Each was chosen because it would move the boundary.
# - [ ] Neither, as they have equally many :: Only support vectors count, and few random windows become one.

# %% tags=["demo"]
@remembered
def mining() -> tuple[Callable, Callable, np.ndarray]:
    """The detectors with hard and with random negatives, and the hard ones as pictures."""
    windows = np.concatenate([scan(faces.photo(name), stride=5)[0] for name in faces.FACELESS])
    pool = faces.describe(windows)
    hard = np.array([], dtype=int)
    for _ in range(3):
        scores = train_detector(pool[hard])(pool)
        scores[hard] = -2  # so that none is taken twice
        hard = np.append(hard, hard_negatives(scores, 150)).astype(int)
    random = np.random.default_rng(0).choice(len(pool), len(hard), replace=False)
    return train_detector(pool[hard]), train_detector(pool[random]), windows[hard]


if ready(sliding_windows, box_overlap, hard_negatives):
    detector, control, hardest = mining()
    left, middle, right = plots.panels(3)
    faces.plot_patches(left, hardest[:25], 5, "The first round's hardest negatives")
    draw_alarms(middle, control, f"With {len(hardest)} random negatives")
    draw_alarms(right, detector, f"With {len(hardest)} hard negatives")

# %% [markdown] tags=["reveal"]
# More negatives of any kind help, and the hard ones help far more. They came from other photographs,
# so the detector has learnt something general about what is not a face.

# %% [markdown]
# ## 7. One box for each face
#
# A window that is a few pixels off a face still looks like one, so detections come in clusters.
# **Non-maximum suppression** thins them out. Keep the box with the highest score, and discard every box
# that overlaps it by more than a limit. Then do the same with those that remain, until none do.
#
# ### Exercise: `suppress_overlaps`
#
# You may call your `box_overlap`.

# %%
def suppress_overlaps(boxes: np.ndarray, scores: np.ndarray, limit: float) -> np.ndarray:
    """The boxes that non-maximum suppression keeps.

    boxes: (k, 4), with k at least 1.  scores: (k,).  limit: between 0 and 1.
    Returns: their indices in boxes, the highest score first.
    """
    ### BEGIN SOLUTION
    waiting, kept = np.argsort(-scores), []
    while len(waiting):
        best = waiting[0]
        kept.append(best)
        waiting = waiting[box_overlap(boxes[best], boxes[waiting]) <= limit]
    return np.array(kept)
    ### END SOLUTION

# %%
check(suppress_overlaps)

# %% [markdown]
# The detector is complete. The thick blue box is its strongest. Raise the threshold until only the face
# is left, and see how much room there is before that goes too.

# %% tags=["demo"]
def draw_found(left: plots.Axes, right: plots.Axes, image: np.ndarray, boxes: np.ndarray, scores: np.ndarray) -> None:
    faces.plot_boxes(left, image, boxes, f"Windows above the threshold: {len(boxes)}")
    if len(boxes) == 0:
        faces.plot_boxes(right, image, boxes, "No face found")
        return
    kept = suppress_overlaps(boxes, scores, 0.2)
    title = f"After suppression: {len(kept)}. Best score: {scores[kept[0]]:.2f}"
    faces.plot_boxes(right, image, boxes[kept], title, best=boxes[kept[0]])


def draw_detections(left: plots.Axes, right: plots.Axes, threshold: float = -0.25) -> None:
    above = window_scores > threshold
    draw_found(left, right, astronaut, window_boxes[above], window_scores[above])


if ready(sliding_windows, box_overlap, hard_negatives, suppress_overlaps):
    described, window_boxes = astronaut_windows()
    window_scores = mining()[0](described)
    overlap = box_overlap(faces.FACE, window_boxes)[np.argmax(window_scores)]
    print(f"The strongest box overlaps the box round her face by {overlap:.2f}. Above 0.5 usually counts as found.")
    slider(draw_detections, panels=2, threshold=np.arange(-0.5, 1.3, 0.25))

# %% [markdown]
# ## 8. On whom does it fail?
#
# One photograph proves little, and we had this one in view when we chose the features. So try your own.
# Put a JPEG or PNG file beside this notebook, and write its name below in quotes, as `"me.jpg"`. A face
# should be at least an eighth as wide as the photograph is long. The file stays on your computer, but the
# picture is saved in the notebook, so run the cell with `None` again before you hand in or share it. With
# `None` you get a cat, on which every box is a false alarm: the detector knows only human faces.

# %% tags=["demo"]
PHOTO = None

if ready(sliding_windows, box_overlap, hard_negatives, suppress_overlaps):
    image = faces.own_photo(PHOTO)
    windows, boxes = scan(image, stride=2)
    scores = mining()[0](faces.describe(windows))
    draw_found(*plots.panels(2), image, boxes[scores > 0], scores[scores > 0])

# %% [markdown]
# Here are four pictures of a head, each with its best window. A score below 0 means that no face is reported.

# %% tags=["demo"]
if ready(sliding_windows, hard_negatives):
    for ax, (name, image) in zip(plots.panels(4, figsize=(11, 3)), faces.portraits().items()):
        windows, boxes = scan(image, stride=2)
        scores = mining()[0](faces.describe(windows))
        faces.plot_boxes(ax, image, [], f"{name}: {scores.max():.2f}", best=boxes[np.argmax(scores)])

# %% [markdown]
# The detector knows only what its 100 faces showed it. They come from news photographs of the early
# 2000s, in a collection of mostly light-skinned men, with very few children. Each is there because an
# earlier detector found it.
#
# ### Question 2
#
# A firm wants to use this detector to check that students stay at their desks in online exams. It reports
# a recall of 97% on more faces from the same collection. Name two groups of people for whom the recall may
# be much lower, each with a reason. Why might the 97% not show it, and what would you measure instead?

# %% [markdown] question="whose_faces" points=3
# It may miss people with dark skin, who are few in the training set, and whose faces a cheap camera often
# underexposes, so that grain drowns the edges. It may miss people who wear a veil, or who cannot hold
# their head upright, since their edges are not where the training faces had them.
#
# The test faces have the same gaps as the training faces, and an average hides a small group: missing every
# face in a group of 3% still leaves 97%. I would collect pictures from real students' cameras and rooms, with
# their consent, and report recall for each group at the threshold in use, with enough people in each.
#
# Marking:
# - 1 point: names two groups, each with a reason from the training data or the features.
# - 1 point: says that the test set shares the gaps, or that an average hides small groups.
# - 1 point: proposes recall for each group, on pictures like those in real use.

# %% tags=["demo"]
review("whose_faces")

# %% [markdown]
# ## 9. A problem of your own
#
# We judged the spam filter by F1, but trained it on something else. Why not train on F1 itself? It is made
# of counts, which move in jumps, so its gradient is 0 wherever it has one. The cure is to count
# *probabilities*: a spam message with $p = 0.8$ is 0.8 of a true positive and 0.2 of a miss.
#
# Your key picks such a smooth F-score, with its own prices for the two mistakes. Type your student number
# or any word, and keep it when you hand in.

# %%
### BEGIN SOLUTION
key_9 = "worked example"
### END SOLUTION

# %%
check("key_9")

# %% [markdown]
# ### Exercise: `my_f_score_gradient`
#
# Unlike the log loss, this is not a mean of one cost for each sample: every sample is in both the
# numerator and the denominator. Derive $\nabla L$ on paper, and then write it. Recall that
# $g'(u) = g(u)\,(1 - g(u))$. An answer that only measures the slope earns nothing.

# %%
def my_f_score_gradient(theta: np.ndarray, X: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The gradient of your own loss with respect to theta.

    theta: (n,).  X: (m, n), with its column of ones.  y: (m,), each 0 or 1.
    Returns: (n,).
    """
    ### BEGIN SOLUTION
    p = np.exp(-np.logaddexp(0, -2 * (X @ theta)))
    top = y @ p + 3
    bottom = top + 0.9 * (1 - y) @ p + 0.5 * y @ (1 - p)
    F = top / bottom
    F_by_p = (y - F * (y + 0.9 * (1 - y) - 0.5 * y)) / bottom  # the quotient rule
    return -0.5 / np.sqrt(F) * X.T @ (F_by_p * 2 * p * (1 - p))
    ### END SOLUTION

# %%
check(my_f_score_gradient)

# %% [markdown]
# We train a filter with it, on the 300 commonest words, centred. The gradient's size differs from key
# to key, so each step takes only its direction.

# %% tags=["demo"]
if ready(count_words, tf_idf, confusion_counts, precision_recall, my_f_score_gradient):
    my_loss = own_loss("key_9")
    common = [X[:, :300].toarray() for X in spam_filter()[1:]]
    small_train, small_test = (add_ones(X - common[0].mean(axis=0)) for X in common)
    theta, history = np.zeros(small_train.shape[1]), []
    for _ in range(80):
        slope = my_f_score_gradient(theta, small_train, y_train)
        theta = theta - 0.25 * slope / np.linalg.norm(slope)
        confusion = confusion_counts(y_test, (small_test @ theta > 0).astype(int))
        history.append([my_loss(theta, small_train, y_train), *precision_recall(confusion)])
    spam.plot_training(history)

# %% [markdown]
# The true F1 score ends far above where it began, though no step could see it. It need not rise at every
# step: the smooth loss is only a stand-in for it.
#
# ## Recap
#
# - When a class is rare, accuracy flatters. Look at the confusion matrix, precision and recall.
# - Remove copies before you split, and learn the vocabulary and its weights from the training set.
# - A score and a threshold make a classifier. The ROC curve shows every threshold, and the costs of the
#   two mistakes choose one, on validation data.
# - A detector is a classifier asked about every window of a pyramid. Hard negatives cut its false alarms,
#   and suppression leaves one box for each find.
# - A good average can hide a group for whom the model fails. Measure each group.
#
# ## Quiz
#
# Which pair of messages has the same TF-IDF vector?
#
# - [x] "Dog bites man" and "Man bites dog" :: A bag of words has no order.
# - [ ] "Free prize" and "Free free prize" :: Scaling removes a row's length, but not its proportions.
# - [ ] "Big prize" and "Large prize" :: Each word of the vocabulary has its own column, whatever it means.
#
# You add 1 to every score. What happens to the whole ROC curve?
#
# - [ ] It moves up :: Each threshold gives a new point, but that point was on the curve already.
# - [x] Nothing :: The curve depends only on the order of the scores.
# - [ ] It moves right :: The false positive rate at threshold 1 is now what it was at 0.
#
# You mine hard negatives from photographs in which, unknown to you, there are faces. What happens?
#
# - [ ] Nothing, as they are so few :: Mining does not sample. It seeks out the highest scores.
# - [x] The faces are among the first to be added as negatives :: They score highest, so recall suffers.
# - [ ] They are added as faces :: Every mined window is labelled as a negative.
#
# ## Further reading
#
# - Manning, Raghavan and Schütze, *Introduction to Information Retrieval* (2008), chapters 6, 8 and 13:
#   TF-IDF, precision and recall, and naive Bayes.
# - Fawcett, "An introduction to ROC analysis" (2006).
# - Osuna, Freund and Girosi, "Training support vector machines: an application to face detection" (1997).
# - Dalal and Triggs, "Histograms of oriented gradients for human detection" (2005).
# - Buolamwini and Gebru, "Gender Shades" (2018): face analysis, measured group by group.
#
# *The SMS Spam Collection is by Tiago A. Almeida and José María Gómez Hidalgo (UCI Machine Learning
# Repository, CC BY 4.0). The pictures ship with scikit-image. The patches are from Labeled Faces in the Wild,
# by Huang, Ramesh, Berg and Learned-Miller. The astronaut, Eileen Collins, is by NASA, the rocket by SpaceX, the
# cup by Rachel Michetti, the cameraman by Lav Varshney, and the cat and clock by Stéfan van der Walt. The coins
# are from the Brooklyn Museum, and the motorcycle from the Middlebury stereo data of Scharstein and colleagues.*
