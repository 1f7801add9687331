"""A CSV file as it may come back from a spreadsheet, and writing one that holds no formula."""

import csv
import io
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from autograder.errors import CourseError
from autograder.wording import slug

MAX_MEGABYTES = 20
HEADER_WITHIN = 20  # rows, to pass over a title that a spreadsheet user added
BOM = "\ufeff"
FORMULA = re.compile(r"(?!\s*[-+][\d.,]*%?\s*$)(\s*[=+\-@]|[\t\r])")


@dataclass
class CsvTable:
    """Every cell as it was read, and how the file was written."""

    path: Path
    rows: list[list[str]]
    delimiter: str
    text: str
    top: int = 0  # the header's row

    @cached_property
    def header(self) -> list[str]:
        return [cell.strip() for cell in self.rows[self.top]]

    @cached_property
    def body(self) -> list[list[str]]:
        return [
            row
            for row in self.rows[self.top + 1 :]
            if "".join(row).strip() and row != self.rows[self.top]
        ]

    def find(self, *names: str) -> int | None:
        found = [index for index, title in enumerate(self.header) if slug(title) in names]
        if len({slug(self.header[index]) for index in found}) < len(found):
            raise CourseError(f"{self.path} has two columns {self.header[found[0]]}. Remove one.")
        return found[0] if found else None

    def require_aligned(self) -> None:
        for number, row in enumerate(self.rows[self.top :], self.top + 1):
            if "".join(row[len(self.header) :]).strip():
                raise CourseError(
                    f"Row {number} of {self.path} has more cells than the header, so its columns "
                    f"have shifted. Put quotation marks around any text that holds {self.delimiter!r}."
                )

    def written(self, columns: list[int] | None, delimiter: str) -> str:
        """Without the title and the empty rows, which an LMS would refuse."""
        text = self.text.removeprefix(BOM)
        newline = re.search(r"\r\n|\r|\n|$", text)
        # Blackboard quotes every cell. Moodle and Canvas quote only where they must.
        quote_all = '"' + f'"{self.delimiter}"'.join(self.rows[self.top]) + '"' in text
        rows = [self.rows[self.top], *self.body]
        if columns is not None:
            rows = [[row[i] if i < len(row) else "" for i in sorted(columns)] for row in rows]
        out = io.StringIO()
        csv.writer(
            out,
            delimiter=delimiter,
            lineterminator=newline and newline[0] or "\n",
            quoting=csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL,
        ).writerows([*map(as_text, row)] for row in rows if "".join(row).strip())
        return BOM * self.text.startswith(BOM) + out.getvalue()


def cell(row: list[str], index: int | None) -> str:
    return row[index].strip() if index is not None and index < len(row) else ""


def as_text(text: str) -> str:
    return f"'{text}" if FORMULA.match(text) else text


def read_tables(path: Path) -> tuple[list[CsvTable], str]:
    """The file with each delimiter and each row as its header, and why a delimiter failed."""
    if path.stat().st_size > MAX_MEGABYTES * 2**20:
        raise CourseError(f"{path} is larger than {MAX_MEGABYTES} MB, the limit for a CSV file.")
    try:
        text = path.read_bytes().decode("utf-8")
    except UnicodeDecodeError as error:
        raise CourseError(
            f"{path} is not CSV in the UTF-8 encoding. Download it again as comma-separated text, "
            "or save it as 'CSV UTF-8'."
        ) from error
    tables, broken = [], ""
    for delimiter in ",;\t":
        lines = io.StringIO(text.removeprefix(BOM), newline="")
        reader = csv.reader(lines, delimiter=delimiter, strict=True)
        try:
            rows = list(reader)
        except csv.Error as error:
            if delimiter in text:
                broken = broken or f" Its quotation marks fail at line {reader.line_num}: {error}."
            continue
        tables += [
            CsvTable(path, rows, delimiter, text, top) for top in range(len(rows))[:HEADER_WITHIN]
        ]
    return tables, broken
