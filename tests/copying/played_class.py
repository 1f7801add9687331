"""A model-written class for 01_logistic. No real student wrote any of it.

In a text, `{a|b}` stands for either wording, and each student picks their own.
"""

import json
import random
import re

from support import ASSIGNMENTS, blank, hand_in

from autograder.authoring.notebooks import worked_notebook

LOGISTIC = ASSIGNMENTS["01_logistic"]
BLANK = json.dumps(blank())
CODE = {
    "sigmoid": ["return 1 / (1 + np.exp(-z))"] * 6
    + ["return 1.0 / (1.0 + np.exp(-z))", "return 1 / 1 + np.exp(-z)", "E = np.exp(-z)\nreturn 1 / (1 + E)"],
    "predict": ["return (X @ theta > 0).astype(int)"] * 4
    + ["return (X @ theta > 0.5).astype(int)", "P = sigmoid({X @ theta|X.dot(theta)|np.dot(X, theta)})\nreturn {(P > 0.5).astype(int)|np.where(P > 0.5, 1, 0)|P >= 0.5}"],
    "logistic_loss": [
        "Z = {X @ theta|X.dot(theta)}\nreturn np.mean({y * np.logaddexp(0, -Z) + (1 - y) * np.logaddexp(0, Z)|np.logaddexp(0, Z) - y * Z})",
        "P = sigmoid({X @ theta|np.dot(X, theta)})\nreturn {-|-|}np.{mean|mean|sum}(y * np.log(P) + (1 - y) * np.log(1 - P))",
        "Z = X @ theta\nC = {np.where(y == 1, np.logaddexp(0, -Z), np.logaddexp(0, Z))|y * np.logaddexp(0, -Z) + (1 - y) * np.logaddexp(0, Z)}\nreturn {C.mean()|float(np.mean(C))|np.sum(C) / len(y)}",
    ],
    "logistic_gradient": [
        "return X.T @ (sigmoid(X @ theta) - y) / len(y)",
        "E = {sigmoid(X @ theta) - y|sigmoid(X.dot(theta)) - y|y - sigmoid(X @ theta)}\nreturn {X.T @ E|E @ X|np.dot(X.T, E)}{ / len(y)| / X.shape[0]|}",
        "P = sigmoid(X @ theta)\nG = np.zeros({len(theta)|X.shape[1]})\nfor j in range(len(G)):\n    G[j] = np.mean((P - y) * X[:, j])\nreturn G",
    ],
    "gradient_descent": [
        "T = {theta0.copy()|np.array(theta0, dtype=float)|theta0|np.copy(theta0)}\nfor {_|i|it} in range(iterations):\n    {T = T -|T -=} step * gradient(T)\nreturn T",
        "T = theta0.copy()\nfor {_|k} in range(iterations):\n    G = gradient(T)\n    T = T - step * G\nreturn T",
    ],
}  # fmt: skip
NAMES = {
    "Z": "z scores s logits", "P": "p probs prob h", "C": "cost losses c terms",
    "E": "e err error diff residual", "G": "g grad grads", "T": "theta theta w th current",
}  # fmt: skip
COMMENT = (
    "# {compute|get|first|now} {the scores|the result|what the formula says|it for all samples}"
)
PROSE = {
    "confidently_wrong": [
        ["{The log|Log|With log loss the|The cross-entropy} {loss|cost|penalty} {is|comes to|equals|works out at} {about|roughly|around|close to} 10 {at z = -10|for the first score|at -10} and {about 9|9|9.0001} {at z = -9|for the second|at -9}.",
         "{I get|We get|Plugging in gives|My numbers are} {10 and 9|10.00005 and 9.0001|roughly 10, then 9} {for|under|using} {the log loss|log loss|cross-entropy}.",
         "{Going|Moving|Stepping} from -10 to -9 {lowers|cuts|reduces|drops} {the log loss|the log cost|it} from 10 to 9."],
        ["{The squared|Squared|The square} {error|loss} {is|stays at|remains|gives} {0.9999 and 0.9998|about 1|almost exactly 1|nearly 1} {in both cases|both times|at the two scores|for these}.",
         "{For|With|Under} {squared error|MSE|the squared loss} {both values|the two costs|the numbers} are {basically|practically|essentially|nearly} {1|the same|equal}."],
        ["{So|Hence|Therefore|This means} {the squared error|the second curve|MSE} {is flat|has almost no slope|barely changes|has a tiny gradient} {there|here|when the model is very wrong}, {and|so} {gradient descent|the optimiser|learning|training} {gets stuck|stalls|hardly moves|makes no progress}.",
         "{A method that follows the slope|Gradient descent|An optimiser} {needs|relies on|can only use} {a gradient|some slope|a signal}, {which|and that is what} {squared error|the flat curve|MSE} {lacks|does not give|fails to provide}."],
        ["{Log loss|The log loss|The first one} {is better|wins|is the better choice|works better} {because|since|as} {its slope|the gradient|its derivative} {is about -1|stays large|does not vanish}.",
         "{I would|We should|One should} {use|pick|prefer} {log loss|the log loss}, {which|as it} {keeps|goes on} {pushing|pulling|correcting} {the weights|theta|the model}.", ""],
    ],
    "separable_data": [
        ["{The boundary|The decision boundary|The separating line} {does not move|stays the same|is unchanged|stays put} {because|since|as} {the signs|all signs|the signs of the scores} {are the same|do not change|are kept}.",
         "{Doubling theta|Scaling by 2|Multiplying the weights by two} {keeps|leaves|gives} {the same boundary|the same predictions|every sample on its side}."],
        ["{The training loss|Training loss|The loss} {goes down|decreases|gets smaller|falls} {because|since|as} {the probabilities|the predictions|all outputs} {get closer to|move towards|approach} {0 or 1|the labels|their targets}.",
         "{But|However|Still} the model {is|becomes|gets} {more confident|surer|more certain}, {so|and so|which means} {the loss|the training cost|J} {drops|shrinks|is lower}."],
        ["{So|Thus|Left running,} {gradient descent|the algorithm|GD|training} {never converges|never stops|has no minimum to find} and {theta|the norm|the weight vector} {grows forever|goes to infinity|keeps growing|blows up}.",
         "{There is no|We never reach a|It cannot find a} {finite minimum|best theta|lowest point}, {the weights|they|the parameters} {just|simply|only} {get bigger|grow|increase} {and bigger|without bound|each step}."],
        ["{On the test set|On new data|For unseen samples} {a few|some|any} {points|samples|tumours} are {misclassified|wrong|on the wrong side} {with high confidence|very confidently|with huge scores}, {which costs a lot|so the test loss rises|and that is expensive}.",
         "{This is|That is|We call this} overfitting: {confident|sure|extreme} {mistakes|errors} {on test data|on held-out points|later} {are punished|get penalised|are charged} {heavily|hard|more and more}."],
    ],
}  # fmt: skip
SHORT = {
    "confidently_wrong": "Log loss, because its slope is larger.",
    "separable_data": "It overfits.",
}
SWAPS = (
    "because>since since>because about>roughly roughly>about so>hence So>Thus "
    "nearly>almost almost>nearly stays>remains gets>becomes model>classifier better>preferable "
    "samples>points sample>point falls>drops mistakes>errors means>implies every>each slope>gradient "
    "gives>yields barely>hardly same>identical keeps>continues confident>sure wrong>incorrect"
)
SYNONYMS = dict(pair.split(">") for pair in SWAPS.split())


def spun(text, rng):
    return re.sub(r"\{(.*?)\}", lambda found: rng.choice(found[1].split("|")), text)


def honest(rng):
    answers = {}
    for name, styles in CODE.items():
        body = spun(rng.choice(styles), rng)
        for letter, names in NAMES.items():
            body = re.sub(rf"(?<![.\w]){letter}\b", rng.choice(names.split()), body)
        answers[name] = f"{spun(COMMENT, rng)}\n{body}" if rng.random() < 0.2 else body
    for name, points in PROSE.items():
        answers[name] = " ".join(spun(rng.choice(point), rng) for point in points)
    return answers


def renamed(answers):
    names = "|".join(sorted({*" ".join(NAMES.values()).split()} - {"theta", "z"}))
    return answers | {n: re.sub(rf"\b({names})\b", r"my_\1", answers[n]) for n in CODE}


def reworded(text, rng):
    """Synonyms, and a word put in here and there."""
    words = [SYNONYMS.get(word, word) for word in text.split(" ")]
    return " ".join(w + spun(" {really|then|also}", rng) * (rng.random() < 0.05) for w in words)


def notebook_of(answers):
    notebook = json.loads(BLANK)
    for cell in notebook["cells"]:
        kind, _, name = cell["id"].partition("-")
        if kind == "answer" and name in answers:
            cell["source"] = LOGISTIC.answer_cell(name, answers[name])
        elif kind == "question" and name in answers:
            cell["source"] = answers[name]
    return notebook


def enrol(course, size=100, seed=0):
    """Hands the class in. Returns the planted pairs, and those who copied the solutions."""
    rng, worked = random.Random(seed), worked_notebook(LOGISTIC)
    works = {f"student{n:04}": honest(rng) for n in range(size - 16)}
    for student in list(works)[12::7]:
        works[student] |= SHORT
    ways = {
        "verbatim": dict,
        "renamed": renamed,
        "reworded": lambda work: renamed(work) | {n: reworded(work[n], rng) for n in PROSE},
    }
    pairs = []
    for index, (way, copy) in enumerate([*ways.items()] * 4):
        pairs.append((f"student{index:04}", f"{way}{index}"))
        works[pairs[-1][1]] = copy(works[pairs[-1][0]])
    models = {
        name: cell.source.split("\n\nMarking")[0]
        for name in PROSE
        for cell in worked.cells
        if cell.id == f"question-{name}"
    }
    edited = {name: reworded(text, rng) for name, text in models.items()}
    borrowed = {
        "model_answers": honest(rng) | models,
        "one_model_answer": honest(rng) | {"separable_data": models["separable_data"]},
        "edited_solution": {name: LOGISTIC.solution_body(name) for name in CODE} | edited,
    }
    for student, answers in (works | borrowed).items():
        hand_in(course, student, notebook_of(answers))
    hand_in(course, "whole_solution", worked)
    return pairs, sorted([*borrowed, "whole_solution"])
