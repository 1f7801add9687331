"""An IPython shell that runs cells as a kernel would, and collects their outputs in a list."""

import ast
import base64
import io
import json
import re
import traceback
import warnings
from contextlib import redirect_stderr, redirect_stdout, suppress
from typing import Any

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.text import SList
from traitlets.config import Config

Output = dict[str, Any]
KEPT_FORMATS = ("text/plain", "image/png", "image/jpeg")
TIMEIT = re.compile(
    r"^([ \t]*(?:\w+ *= *)?%%?timeit)((?: +-(?:[nrp] *\d+|[tcqo]+))*)", re.MULTILINE
)


class Collector:
    """The current cell's outputs. Past the notebook's allowance, only errors and results stay."""

    def __init__(self) -> None:
        self.items: list[Output] = []
        self.allowance = 0

    def write(self, stream: str, text: str) -> None:
        if not self._affords(len(text)):
            return
        if not self.items or self.items[-1].get("name") != stream:
            self.items.append({"output_type": "stream", "name": stream, "text": []})
            self.allowance -= 50
        self.items[-1]["text"].append(text)

    def show(self, kind: str, bundle: dict[str, Any]) -> None:
        data = {
            mime: base64.b64encode(value).decode() if isinstance(value, bytes) else str(value)
            for mime, value in bundle.items()
            if mime in KEPT_FORMATS
        }
        if not self._affords(len(json.dumps(data)) + 50):
            if kind != "execute_result":
                return
            data = {"text/plain": data.get("text/plain", "")[:200]}  # it may be a test's score
        self.items.append({"output_type": kind, "data": data})

    def fail(self, error: BaseException) -> None:
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if frame.filename.startswith("<ipython-input")]
        del own[1:-5]  # the first names the cell's own statement
        lines = [f"line {frame.lineno}: {frame.line}"[:300] for frame in own]
        name, text = type(error).__name__, str(error)[:1000]
        if isinstance(error, SyntaxError):
            name = "SyntaxError"  # its subclasses differ between Python versions
            text = f"{error.msg} (line {error.lineno}: {(error.text or '').strip()[:200]})"
        if sum(item["output_type"] == "error" for item in self.items) < 20:
            lines.append(f"{name}: {text}")
            self.items.append(
                {"output_type": "error", "ename": name, "evalue": text, "traceback": lines}
            )

    def take(self) -> list[Output]:
        items, self.items = self.items, []
        return [
            item | {"text": "".join(item["text"])} if "text" in item else item for item in items
        ]

    def _affords(self, size: int) -> bool:
        if 0 <= self.allowance < size:
            self.items.append(
                {
                    "output_type": "stream",
                    "name": "stdout",
                    "text": ["\n[Further output is cut.]\n"],
                }
            )
        self.allowance -= size
        return self.allowance >= 0


OUTPUTS = Collector()


class _Stream(io.TextIOBase):
    encoding = "utf-8"

    def __init__(self, stream: str) -> None:
        self.stream = stream

    def write(self, text: str) -> int:
        OUTPUTS.write(self.stream, str(text))
        return len(text)


class _ResultHook(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: dict[str, Any], md_dict: Any = None) -> None:
        OUTPUTS.show("execute_result", format_dict)


class _Publisher(DisplayPublisher):
    def publish(self, data: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        OUTPUTS.show("display_data", data)

    def clear_output(self, wait: bool = False) -> None:
        pass


def _timed_once(magic: re.Match[str]) -> str:
    """Left to itself, `%timeit` repeats a statement for several seconds."""
    return f"{magic[1]} -n1 -r1" + re.sub(r" +-[nr] *\d+", "", magic[2])


class Shell(InteractiveShell):
    keep_going = False

    def run(self, source: str, keep_going: bool) -> list[Output]:
        """With `keep_going`, a statement that fails does not stop those after it."""
        self.keep_going = keep_going
        with redirect_stdout(_Stream("stdout")), redirect_stderr(_Stream("stderr")):  # type: ignore[type-var]
            result = self.run_cell(TIMEIT.sub(_timed_once, source), store_history=True)
        # From the result and not from `showtraceback`, which a cell can switch off.
        if not keep_going or result.error_before_exec:
            for error in filter(None, [result.error_before_exec, result.error_in_exec]):
                OUTPUTS.fail(error)
        return OUTPUTS.take()

    def transform_cell(self, raw_cell: str) -> str:
        """Looking for magics takes longer than running most cells. One line may be a bare magic."""
        if "\n" in raw_cell.strip() and not raw_cell.startswith("\n"):
            with suppress(Exception), warnings.catch_warnings(action="ignore"):
                ast.parse(raw_cell)
                return raw_cell if raw_cell.endswith("\n") else raw_cell + "\n"
        return super().transform_cell(raw_cell)

    async def run_ast_nodes(
        self,
        nodelist: list[ast.stmt],
        cell_name: str,
        interactivity: Any = "last_expr",
        compiler: Any = compile,
        result: Any = None,
    ) -> bool:
        run = super().run_ast_nodes
        if not self.keep_going or result is None:
            return bool(await run(nodelist, cell_name, interactivity, compiler, result))
        for node in nodelist:
            await run(
                [node],
                cell_name,
                interactivity if node is nodelist[-1] else "none",
                compiler,
                result,
            )
            if error := result.error_in_exec or result.error_before_exec:
                OUTPUTS.fail(error)
                result.error_in_exec = result.error_before_exec = None
        return False

    def safe_execfile(self, *args: Any, **kwargs: Any) -> None:
        """`%run` would report a script's error only through `showtraceback`."""
        try:
            super().safe_execfile(*args, **kwargs | {"raise_exceptions": True})
        except Exception as error:
            OUTPUTS.fail(error)

    def showtraceback(self, *args: Any, **kwargs: Any) -> None:
        """IPython's coloured tracebacks take longer than grading a whole notebook."""

    showsyntaxerror = showindentationerror = showtraceback  # type: ignore[assignment]

    def _format_exception_for_storage(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        return {}

    def system(self, cmd: str) -> None:  # type: ignore[override]
        print("Shell commands and installs are not run during grading.")

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> list[str]:
        return SList()

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def ask_exit(self) -> None:
        pass


def make_shell() -> Shell:
    config = Config({"HistoryManager": {"enabled": False}})
    return Shell.instance(
        config=config, displayhook_class=_ResultHook, display_pub_class=_Publisher
    )
