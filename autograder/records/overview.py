"""The standings of a whole class in one assignment."""

from dataclasses import dataclass, field

from autograder.errors import CourseError
from autograder.records.reckoning import Rules
from autograder.records.standing import Standing
from autograder.wording import counted, some


@dataclass
class Overview:
    assignment: str
    rules: Rules
    standings: list[Standing]
    left: set[str] = field(default_factory=set)
    notices: list[str] = field(default_factory=list)  # about the records, not about one student

    @property
    def max_score(self) -> float:
        return self.rules.max_score

    @property
    def handed_in(self) -> list[Standing]:
        return [standing for standing in self.standings if standing.status != "missing"]

    @property
    def scored(self) -> list[Standing]:
        return [standing for standing in self.standings if standing.scored]

    @property
    def to_look_at(self) -> list[Standing]:
        return [standing for standing in self.handed_in if standing.notes]

    def require_grades(self) -> None:
        if not self.handed_in:
            raise CourseError(
                f"Nobody has handed in {self.assignment}. Start with `course import`."
            )
        if all(standing.status == "waiting" for standing in self.handed_in):
            raise CourseError(
                f"The work has no current grades. Run `course grade {self.assignment}`."
            )

    def require_points_to_scale(self) -> None:
        if not self.max_score:
            raise CourseError(f"{self.assignment} has no points to scale.")

    def warnings(self) -> list[str]:
        """All that makes a score absent or provisional, or other than the latest attempt's."""
        found = [
            f"{s.student}{'' if s.scored else ' has no score'}: {' '.join(s.notes)}"
            for s in self.to_look_at
        ]
        if waiting := [s for s in self.scored if s.unmarked]:
            answers = sum({s.work: len(s.unmarked) for s in waiting}.values())
            found.append(
                f"Unmarked, and so far worth 0: {counted(answers, 'written answer')} of "
                f"{counted(len(waiting), 'student')} ({some([s.student for s in waiting])})."
            )
        untimed = [
            s.student
            for s in self.scored
            if s.latest and not s.latest.attempt.time and s.latest.attempt.late is None
        ]
        if self.rules.percent_per_day and not self.rules.due:
            found.append("There is a late penalty but no due date. `course due` sets one.")
        elif self.rules.penalises and untimed:
            found.append(
                f"Not penalised, as the time of submission is unknown: {some(untimed)}. "
                "`course late` states it."
            )
        return found + self.notices
