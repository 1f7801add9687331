"""What a course's `nbgrader_config.py` changes in nbgrader."""

from traitlets.config import Config


def configure(config: Config) -> None:
    # The confined step rebuilds the notebook itself, and copes with damage that stops nbgrader's.
    config.Autograde.sanitize_preprocessors = []
    config.Autograde.autograde_preprocessors = ["autograder.grading.preprocessor.ConfinedGrading"]
    config.GenerateFeedback.preprocessors = [
        "autograder.classroom.hiding.HideTests",
        "nbgrader.preprocessors.GetGrades",
        "nbconvert.preprocessors.CSSHTMLHeaderPreprocessor",
    ]
