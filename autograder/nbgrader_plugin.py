"""What a course's `nbgrader_config.py` changes in nbgrader."""

from traitlets.config import Config

from autograder.classroom import buttons


def configure(config: Config) -> None:
    buttons.install()
    config.ConfinedGrading.enabled = True
    config.HTMLExporter.preprocessors = ["autograder.pages.formgrader.RenderText"]
    config.ExportApp.plugin_class = buttons.Export
    config.ExchangeFactory.release_assignment = buttons.Release
    config.ExchangeFactory.collect = buttons.Collect
