"""Points, inputs, hints and known mistakes for 09_spam_and_faces."""

import numpy as np
from _own_spam import OWN_PROBLEM

from autograder.rubric import Aspect, Exercise, Inputs, Mistake, Rng, labels, sizes

WORDS = ["win", "call", "free", "now", "lunch", "late", "you", "prize", "home", "soon"]


def documents(rng: Rng, strangers: bool = False) -> Inputs:
    """The first document repeats a word, and the vocabulary is not listed in column order."""
    for m, n in sizes(rng, 4):
        words = [str(word) for word in rng.permutation(WORDS)]
        vocabulary = {word: (index + 1) % n for index, word in enumerate(words[:n])}
        texts = [[words[i] for i in rng.integers(n, size=rng.integers(1, 5))] for _ in range(m)]
        texts[0] = [words[0], words[1], words[0]]
        if strangers:
            texts[1].insert(0, words[-1])
            texts += [[], [words[-2]]]
        yield texts, vocabulary


COUNT_WORDS = Exercise(
    "count_words",
    points=2,
    aspects=[
        Aspect("values", 0.7, documents),
        Aspect(
            "unknown words",
            0.3,
            lambda rng: documents(rng, strangers=True),
            "It is right when every word has a column, but a document may hold others, or be empty.",
        ),
    ],
    hints=[
        "Start from a matrix of zeros, and go through each word of each document.",
        "`enumerate(documents)` gives each document with its row. `vocabulary[word]` is a column.",
        "Test `word in vocabulary`, and if so add 1 to the entry at that row and column.",
    ],
    mistakes=[
        Mistake("A word that a document repeats is counted only once.", swap={"+= 1": "= 1"}),
        Mistake(
            "Your columns follow the order in which the vocabulary lists its words, and not the "
            "numbers that it gives them.",
            "return np.array([[d.count(word) for word in vocabulary] for d in documents])",
        ),
    ],
    right=[
        """
        columns = [[vocabulary[w] for w in d if w in vocabulary] for d in documents]
        return np.array([np.bincount(np.array(c, int), minlength=len(vocabulary)) for c in columns])
        """,
        """
        table = np.zeros((len(documents), len(vocabulary)), dtype=int)
        for i in range(len(documents)):
            for word in set(documents[i]) & vocabulary.keys():
                table[i][vocabulary[word]] = documents[i].count(word)
        return table
        """,
        """
        rows = []
        for document in documents:
            row = [0] * len(vocabulary)
            for word in document:
                column = vocabulary.get(word)
                if column is not None:
                    row[column] += 1
            rows.append(row)
        return rows
        """,
    ],
)


def count_tables(rng: Rng, zeros: bool = False) -> Inputs:
    """Word 0 is in every training message and repeated, and word 1 is in only one."""
    for m, n in sizes(rng, 5):
        counts, train = rng.integers(0, 4, (m + 1, n)), rng.integers(0, 3, (m, n))
        train[:, 0], train[:, 1] = rng.integers(2, 4, m), 2 * (np.arange(m) == 0)
        counts[:, 1], counts[0, 0] = rng.integers(1, 4, m + 1), 1
        if zeros:
            counts[1], train[:, -1] = 0, 0
        yield counts.astype(float), train.astype(float)


TF_IDF = Exercise(
    "tf_idf",
    points=3,
    aspects=[
        Aspect("values", 0.7, count_tables),
        Aspect(
            "rows of zeros",
            0.3,
            lambda rng: count_tables(rng, zeros=True),
            "It is right unless a row of counts, or a column of train_counts, is all 0.",
        ),
    ],
    hints=[
        "Find the n numbers $d_j$, then the n weights, then the k lengths.",
        "`train_counts > 0` says which messages hold which words. Sum it down the columns.",
        "`np.linalg.norm(..., axis=1, keepdims=True)` gives lengths of shape (k, 1). Replace any "
        "length of 0 by 1 before you divide.",
    ],
    mistakes=[
        Mistake(
            "Your weights come from how often a word occurs in all, not from how many messages hold it.",
            swap={"train_counts > 0": "train_counts"},
        ),
        Mistake(
            "Your weights are learnt from counts, so a message's vector depends on the others beside it.",
            swap={"train_counts > 0": "counts > 0", "len(train_counts)": "len(counts)"},
        ),
        Mistake(
            "Your rows add up to 1, which is not the same as having length 1.",
            swap={"norm(weighted,": "norm(weighted, ord=1,"},
        ),
    ],
    right=[
        """
        idf = 1 + np.log(train_counts.shape[0] + 1) - np.log1p(np.count_nonzero(train_counts, axis=0))
        V = counts * idf
        return V / np.maximum(np.sqrt((V**2).sum(axis=1)), 1e-12)[:, None]
        """,
        """
        idf = np.log((len(train_counts) + 1) / ((train_counts != 0).sum(0) + 1)) + 1
        rows = []
        for row in counts:
            v = row * idf
            rows.append(v / np.sqrt(v @ v) if v.any() else v)
        return np.array(rows)
        """,
        """
        d = np.minimum(train_counts, 1).sum(axis=0)
        out = counts * (1 - np.log((1 + d) / (1 + len(train_counts))))
        used = out.any(axis=1)
        out[used] /= np.linalg.norm(out[used], axis=1).reshape(-1, 1)
        return out
        """,
    ],
)


def predictions(rng: Rng) -> Inputs:
    """The four counts all differ."""
    for extra in range(5):
        kinds = rng.permutation(np.repeat(np.arange(4), rng.permutation(4) + 1 + extra))
        yield kinds // 2, kinds % 2


def one_sided(rng: Rng) -> Inputs:
    for value in (0, 1):
        yield labels(rng, 7), np.full(7, value)
        yield np.full(3, value), np.full(3, value)


CONFUSION_COUNTS = Exercise(
    "confusion_counts",
    points=2,
    aspects=[
        Aspect("values", 0.7, predictions),
        Aspect(
            "one class only",
            0.3,
            one_sided,
            "It is right when all four cases occur, but some of the counts may be 0.",
        ),
    ],
    hints=[
        "Each entry counts the samples that meet two conditions.",
        "Join two masks with `&`, each in its own brackets. The sum of a mask is a count.",
        "The false positives are the samples where `y` is 0 and `predicted` is 1. They go in row 0, column 1.",
    ],
    mistakes=[
        Mistake(
            "The false alarms and the misses have changed places.",
            swap={"y == row": "y == column", "predicted == column": "predicted == row"},
        ),
        Mistake(
            "Your matrix has class 1 first, with the true positives at the top left.",
            swap={"column in (0, 1)": "column in (1, 0)", "row in (0, 1)": "row in (1, 0)"},
        ),
    ],
    right=[
        "return np.bincount(2 * y + predicted, minlength=4).reshape(2, 2)",
        "return np.eye(2)[y].T @ np.eye(2)[predicted]",
        """
        table = [[0, 0], [0, 0]]
        for truth, said in zip(y, predicted):
            table[truth][said] += 1
        return table
        """,
    ],
)


def confusions(rng: Rng) -> Inputs:
    for scale in (1, 2, 3, 5, 8):
        fp, fn, tp = scale * rng.permutation([2, 5, 9]) + rng.integers(0, 2, 3)
        yield (np.array([[rng.integers(80, 200), fp], [fn, tp]]),)


def nothing_caught(rng: Rng) -> Inputs:
    for fp, fn in ((0, 4), (3, 0), (2, 5), (0, 0)):
        yield (np.array([[rng.integers(20, 90), fp], [fn, 0]]),)


PRECISION_RECALL = Exercise(
    "precision_recall",
    points=2,
    parts=["precision", "recall", "f1"],
    aspects=[
        Aspect("values", 0.7, confusions),
        Aspect(
            "no true positives",
            0.3,
            nothing_caught,
            "It is right unless TP is 0. All three are then 0.",
        ),
    ],
    hints=[
        "Both fractions have TP on top. They differ in what it is a share of.",
        "The blocked messages are a column of the matrix, and the spam is a row.",
        "$P = TP / (TP + FP)$ and $R = TP / (TP + FN)$. Deal with $TP = 0$ before you divide.",
    ],
    mistakes=[
        Mistake(
            "Precision and recall have changed places.",
            swap={"(_, fp), (fn, tp)": "(_, fn), (fp, tp)"},
        ),
        Mistake(
            "Your F1 is the ordinary mean of precision and recall, in which one can make up for the other.",
            swap={"2 * precision * recall / (precision + recall)": "(precision + recall) / 2"},
        ),
    ],
    right=[
        """
        tp, blocked, spam = confusion[1, 1], confusion[:, 1].sum(), confusion[1].sum()
        return tp / max(blocked, 1), tp / max(spam, 1), 2 * tp / max(blocked + spam, 1)
        """,
        """
        tn, fp, fn, tp = confusion.ravel()
        if not tp:
            return 0, 0, 0
        p = tp / (fp + tp)
        r = tp / (fn + tp)
        return p, r, 2 / (1 / p + 1 / r)
        """,
        """
        hits = confusion[1][1]
        wrong = [confusion[0][1], confusion[1][0], (confusion[0][1] + confusion[1][0]) / 2]
        return tuple(hits / (hits + w) if hits > 0 else 0.0 for w in wrong)
        """,
    ],
)


def scored(rng: Rng, on_scores: bool = False) -> Inputs:
    for m in (5, 8, 11, 14):
        scores = (rng.permutation(m) - m // 2) / 2
        middle = np.sort(rng.choice(np.sort(scores)[1:-1], 3, replace=False))
        yield scores, labels(rng, m), np.append(-9, middle + (0 if on_scores else 0.25))


ROC_POINTS = Exercise(
    "roc_points",
    points=2,
    parts=["false positive rates", "true positive rates"],
    aspects=[
        Aspect("values", 0.8, scored),
        Aspect(
            "scores on a threshold",
            0.2,
            lambda rng: scored(rng, on_scores=True),
            "It is right unless a score equals a threshold. That sample is predicted to be 0.",
        ),
    ],
    hints=[
        "Split the scores into those of the negatives and those of the positives.",
        "The mean of a mask is the share of it that is true.",
        "For a threshold `t`, the false positive rate is the mean of `scores[y == 0] > t`.",
    ],
    mistakes=[
        Mistake(
            "Your rates are shares of all the samples, and not of one class each.",
            "above = scores > thresholds[:, None]\nreturn above @ (1 - y) / len(y), above @ y / len(y)",
        ),
        Mistake(
            "Your rates are the shares that score below each threshold.",
            swap={"scores >": "scores <"},
        ),
    ],
    right=[
        "return tuple(np.array([np.mean(scores[y == c] > t) for t in thresholds]) for c in (0, 1))",
        """
        fpr, tpr = [], []
        for t in thresholds:
            (tn, fp), (fn, tp) = confusion_counts(y, (scores > t).astype(int))
            fpr.append(fp / (fp + tn))
            tpr.append(tp / (tp + fn))
        return fpr, tpr
        """,
        """
        def rate(values):
            return 1 - np.searchsorted(np.sort(values), thresholds, side="right") / len(values)
        return rate(scores[y == 0]), rate(scores[y == 1])
        """,
    ],
)


def priced(rng: Rng) -> Inputs:
    """One threshold is cheapest, and it is not the one that rates, or other prices, would pick."""
    for m, costs in ((8, (2, 1)), (14, (1, 3)), (17, (1, 4)), (20, (2, 5)), (23, (5, 2))):
        while True:
            scores, y = (rng.permutation(m) - m // 2) / 2, labels(rng, m, (0, 0, 1))
            thresholds = np.sort(rng.choice(scores, m // 2 + 1, replace=False)) + 0.25
            above = scores > thresholds[:, None]
            errors = np.column_stack([above @ (1 - y), ~above @ y])
            bills = errors @ costs
            others = [errors @ costs[::-1], errors.sum(axis=1), errors / np.bincount(y) @ costs]
            best = bills.argmin()
            # Where misses are dear already, rates seldom change the choice.
            others = others if costs[0] > costs[1] and m > 8 else others[:1]
            choices = [best, *(other.argmin() for other in others)]
            told_apart = len(set(choices[:3])) == len(choices[:3]) and best not in choices[1:]
            if m == 20:  # here, charging for right predictions too must change the choice
                charged = [bills + costs[0] * (above @ y), bills + costs[1] * (~above @ (1 - y))]
                told_apart &= all(other.argmin() != best for other in charged)
            if np.sum(bills == bills[best]) == 1 and told_apart:
                yield scores, y, thresholds, *map(float, costs)
                break


CHEAPEST_THRESHOLD = Exercise(
    "cheapest_threshold",
    points=2,
    aspects=[Aspect("values", 1.0, priced)],
    hints=[
        "Work out one bill for each threshold, and then find the smallest.",
        "A false alarm is a negative above the threshold. A miss is a positive that is not above it.",
        "The bill is `alarm_cost` times FP plus `miss_cost` times FN. `np.argmin` gives a position, "
        "and you need the threshold at that position.",
    ],
    mistakes=[
        Mistake(
            "Your threshold is the cheapest when each mistake has the other's price.",
            swap={"* alarms + miss_cost * misses": "* misses + miss_cost * alarms"},
        ),
        Mistake(
            "Your threshold is the cheapest when rates are priced, as if both classes were equally common.",
            swap={"* alarms": "* alarms / np.sum(y == 0)", "* misses": "* misses / np.sum(y == 1)"},
        ),
        Mistake(
            "Your threshold makes the fewest mistakes, whatever they cost.",
            swap={"alarm_cost * alarms + miss_cost * misses": "alarms + misses"},
        ),
        Mistake(
            "Your threshold is the cheapest when every flagged sample counts as a false alarm, spam too.",
            swap={"flagged & (y == 0)": "flagged"},
        ),
    ],
    right=[
        """
        def bill(t):
            return alarm_cost * np.sum(scores[y == 0] > t) + miss_cost * np.sum(scores[y == 1] <= t)
        return min(thresholds, key=bill)
        """,
        """
        fpr, tpr = map(np.array, roc_points(scores, y, thresholds))
        bills = alarm_cost * fpr * (y == 0).sum() + miss_cost * (1 - tpr) * y.sum()
        return float(thresholds[bills.argmin()])
        """,
        """
        best, least = None, np.inf
        for t in thresholds:
            cost = np.where(y == 1, miss_cost, alarm_cost) @ ((scores > t) != y)
            if cost < least:
                best, least = t, cost
        return best
        """,
    ],
)


def images(rng: Rng) -> Inputs:
    """In most, the last window touches the edge. In others some pixels are left over."""
    for *shape, side, stride in (
        (3, 4, 2, 1),
        (5, 7, 3, 2),
        (9, 6, 2, 3),
        (4, 7, 4, 2),
        (3, 3, 3, 2),
    ):
        yield rng.integers(0, 100, shape) / 100, side, stride


SLIDING_WINDOWS = Exercise(
    "sliding_windows",
    points=3,
    parts=["windows", "corners"],
    aspects=[Aspect("values", 1.0, images)],
    hints=[
        "Use two loops: the outer over the tops, and the inner over the lefts.",
        "A window is a slice of `side` rows and `side` columns. Collect windows and corners in two lists.",
        "The last top that fits is `height - side`, and `range` stops *before* its second argument.",
    ],
    mistakes=[
        Mistake(
            "Your windows go down each column before they move to the right.",
            swap={"for top in tops for left in lefts": "for left in lefts for top in tops"},
        ),
        Mistake(
            "Your corners are (left, top), as on a graph. In an image the row comes first.",
            swap={"np.array(corners)": "np.array(corners)[:, ::-1]"},
        ),
        Mistake(
            "The windows that touch the bottom or the right edge are missing.",
            swap={"[0] - side + 1": "[0] - side", "[1] - side + 1": "[1] - side"},
        ),
    ],
    right=[
        """
        view = np.lib.stride_tricks.sliding_window_view(image, (side, side))[::stride, ::stride]
        return view.reshape(-1, side, side), stride * np.indices(view.shape[:2]).reshape(2, -1).T
        """,
        """
        found, places = [], []
        for r in range(0, len(image), stride):
            for c in range(0, len(image[0]), stride):
                piece = image[r : r + side, c : c + side]
                if piece.shape == (side, side):
                    found.append(piece)
                    places.append([r, c])
        return found, places
        """,
        """
        down, across = (np.array(image.shape) - side) // stride + 1
        r, c = np.divmod(np.arange(down * across), across)
        places = np.column_stack([r, c]) * stride
        return np.stack([image[a:, b:][:side, :side] for a, b in places]), places
        """,
    ],
)


def meeting_boxes(rng: Rng) -> Inputs:
    """All hold the point (5, 5), and the last lies inside the first."""
    for k in (2, 3, 5, 6):
        boxes = np.hstack([rng.integers(0, 4, (k, 2)), rng.integers(7, 12, (k, 2))]).astype(float)
        yield boxes[0], np.vstack([boxes[1:] + 1, boxes[0] + [1, 1, -1, -1]])


def separate_boxes(rng: Rng) -> Inputs:
    for _ in range(3):
        box = np.append(rng.integers(0, 3, 2), rng.integers(4, 7, 2)).astype(float)
        yield box, box + np.tile([[7, 8], [0, 9], [-8, 1], [1, 1], [0, 0]], 2)


BOX_OVERLAP = Exercise(
    "box_overlap",
    points=2,
    aspects=[
        Aspect("values", 0.6, meeting_boxes),
        Aspect(
            "separate boxes",
            0.4,
            separate_boxes,
            "It is right for boxes that meet, but separate boxes share no area.",
        ),
    ],
    hints=[
        "The shared box starts at the larger of the two tops, and ends at the smaller of the two bottoms.",
        "`np.maximum` and `np.minimum` work entry by entry. A shared height or width below 0 means 0.",
        "Adding the two areas counts the shared part twice, so the union is their sum less that part.",
    ],
    mistakes=[
        Mistake(
            "Your union counts the shared area twice.",
            swap={"(areas - shared)": "areas"},
        ),
        Mistake(
            "Boxes that do not meet get an overlap other than 0: a negative side has gone into an area.",
            swap={"np.maximum(sides, 0)": "sides"},
            keeps=0.6,
        ),
    ],
    right=[
        """
        t, l, b, r = box
        out = []
        for T, L, B, R in boxes:
            both = max(0, min(b, B) - max(t, T)) * max(0, min(r, R) - max(l, L))
            out.append(both / ((b - t) * (r - l) + (B - T) * (R - L) - both))
        return np.array(out)
        """,
        """
        T, L, B, R = boxes.T
        h = (np.minimum(B, box[2]) - np.maximum(T, box[0])).clip(0)
        w = (np.minimum(R, box[3]) - np.maximum(L, box[1])).clip(0)
        return h * w / ((B - T) * (R - L) + (box[2] - box[0]) * (box[3] - box[1]) - h * w)
        """,
        """
        def area(b):
            return (b[..., 2] - b[..., 0]) * (b[..., 3] - b[..., 1])
        inside = area(np.clip(boxes, np.tile(box[:2], 2), np.tile(box[2:], 2)))
        return inside / (area(box) + area(boxes) - inside)
        """,
    ],
)


def negatives(rng: Rng) -> Inputs:
    """Some score above 0, some inside the margin and some beyond it. `count` may be too many."""
    for each, count in ((2, 5), (2, 3), (3, 5), (4, 2), (3, 20)):
        bands = [
            low + rng.choice(np.arange(1, 10), each, replace=False) / 10 for low in (-2, -1, 0.5)
        ]
        yield np.round(rng.permutation(np.concatenate(bands)), 1), count


HARD_NEGATIVES = Exercise(
    "hard_negatives",
    points=2,
    aspects=[Aspect("values", 1.0, negatives)],
    hints=[
        "Put the label $-1$ into the margin's condition, and solve for the score.",
        "`np.argsort` gives indices from the lowest value to the highest. You need the other way round.",
        "Sort the indices by falling score, keep those whose score is above $-1$, and take the first `count`.",
    ],
    mistakes=[
        Mistake(
            "You keep only the false alarms. A negative on the right side can still violate the margin.",
            swap={"> -1": "> 0"},
        ),
        Mistake(
            "Your result includes negatives beyond the margin, which would not move the SVM.",
            "return np.argsort(-scores)[:count]",
        ),
        Mistake(
            "Your result starts with the mildest violation, and not the worst.",
            swap={"argsort(-scores)": "argsort(scores)"},
        ),
    ],
    right=[
        "return np.argsort(scores)[::-1][: min(count, np.sum(scores > -1))]",
        "return sorted((i for i, s in enumerate(scores) if -s < 1), key=lambda i: -scores[i])[:count]",
        "inside = np.flatnonzero(1 + scores > 0)\nreturn inside[np.flip(scores[inside].argsort())][:count]",
    ],
)


def chains(rng: Rng) -> Inputs:
    """Rows of boxes with falling scores, in which only neighbours overlap by more than 0.3."""
    for lengths, limit in (([3], 0.3), ([3, 2], 0.3), ([5, 1, 3], 0.3), ([4, 3], 0.6), ([1], 0.3)):
        corners = [(20 * row, 4 * i) for row, length in enumerate(lengths) for i in range(length)]
        starts = np.array(corners, dtype=float) + rng.integers(0, 5, 2)
        drawn = np.split(rng.choice(40, len(starts), replace=False) - 9, np.cumsum(lengths)[:-1])
        scores = np.concatenate([np.sort(row)[::-1] for row in drawn]) / 10
        order = rng.permutation(len(starts)) if len(starts) != 3 else np.array([1, 2, 0])
        yield np.hstack([starts, starts + 10])[order], scores[order], limit


SUPPRESS_OVERLAPS = Exercise(
    "suppress_overlaps",
    points=3,
    aspects=[Aspect("values", 1.0, chains)],
    hints=[
        "Work with indices, sorted by falling score, so that you can return them.",
        "Keep two collections: the indices that are kept, and those still waiting.",
        "While any are waiting, keep the first. Then leave waiting only those whose overlap with it "
        "is at most `limit`. Its overlap with itself is 1, so it goes too.",
    ],
    mistakes=[
        Mistake(
            "A box that was itself discarded still discards others.",
            """
            order = np.argsort(-scores)
            return np.array([
                i for n, i in enumerate(order)
                if np.all(box_overlap(boxes[i], boxes[order[:n]]) <= limit)
            ])
            """,
        ),
        Mistake(
            "Your result starts from the lowest score, so weak boxes discard strong ones.",
            swap={"argsort(-scores)": "argsort(scores)"},
        ),
    ],
    right=[
        """
        chosen = []
        for i in np.argsort(scores)[::-1]:
            if not chosen or max(box_overlap(boxes[i], boxes[chosen])) <= limit:
                chosen.append(i)
        return chosen
        """,
        """
        alive, out = np.ones(len(boxes), bool), []
        while alive.any():
            out.append(np.where(alive, scores, -np.inf).argmax())
            alive &= np.asarray(box_overlap(boxes[out[-1]], boxes)) <= limit
        return np.array(out)
        """,
        """
        gone, out = set(), []
        for i in sorted(range(len(scores)), key=lambda i: scores[i], reverse=True):
            if i not in gone:
                out.append(i)
                gone |= {j for j, o in enumerate(box_overlap(boxes[i], boxes)) if o > limit}
        return out
        """,
    ],
)

EXERCISES = [
    COUNT_WORDS,
    TF_IDF,
    CONFUSION_COUNTS,
    PRECISION_RECALL,
    ROC_POINTS,
    CHEAPEST_THRESHOLD,
    SLIDING_WINDOWS,
    BOX_OVERLAP,
    HARD_NEGATIVES,
    SUPPRESS_OVERLAPS,
    *OWN_PROBLEM,
]
