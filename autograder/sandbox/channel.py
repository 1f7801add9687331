"""Requests and replies over a pipe. Either end may call a function that the other has sent it."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import IO, Any

from autograder.errors import CourseError
from lecture_lib.judge import codec
from lecture_lib.judge.records import Portable

MAX_FUNCTIONS = 200_000
ERRORS = {e.__name__: e for e in (ValueError, TypeError, IndexError, KeyError, AttributeError)}


class BrokenChannel(BaseException):
    """The other end has gone, or has sent nonsense. No `except Exception` should swallow this."""


class Channel:
    def __init__(
        self, reader: IO[bytes], writer: IO[bytes], trusted_peer: bool, limit: int
    ) -> None:
        self.reader, self.writer, self.limit = reader, writer, limit
        self.trusted_peer = trusted_peer
        self.serving = False
        self.functions: list[Callable[..., Any]] = []
        self.handlers: dict[str, Callable[..., Any]] = {"apply": self._apply}
        self._decode = codec.reader(
            {
                **(codec.TRUSTED if trusted_peer else codec.PLAIN),
                "function": lambda number: partial(self._apply_there, number),
            }
        )

    def request(self, method: str, *args: Any) -> Any:
        self._send(["call", method, list(args)])
        return self.wait()

    def wait(self) -> Any:
        """Serve the other end's calls until it replies."""
        while True:
            match self._receive():
                case ["return", value]:
                    return value
                case ["raise", str(name), str(text)]:
                    raise ERRORS.get(name, RuntimeError)(text)
                case ["call", str(method), list(args)] if method in self.handlers:
                    self._serve(method, args)
                case _:
                    raise BrokenChannel

    def _serve(self, method: str, args: list[Any]) -> None:
        self.serving = True
        try:
            self._send(["return", self.handlers[method](*args)])
        except CourseError:  # the grader's own trouble must not fail a student's answer
            raise
        except Exception as error:
            self._send(["raise", type(error).__name__, str(error)[:500]])
        finally:
            self.serving = False

    def _apply(self, number: int, args: list[Any], kwargs: Mapping[str, Any]) -> Any:
        return self.functions[number](*args, **kwargs)

    def _apply_there(self, number: int, /, *args: Any, **kwargs: Any) -> Any:
        return self.request("apply", number, list(args), kwargs)

    def _refer(self, function: Callable[..., Any]) -> int | None:
        if isinstance(function, Portable) and not self.trusted_peer:
            return None  # code travels outwards as source, and never inwards
        if len(self.functions) > MAX_FUNCTIONS:
            raise BrokenChannel
        self.functions.append(function)
        return len(self.functions) - 1

    def _send(self, message: list[Any]) -> None:
        data = codec.dumps(message, self._refer).encode()
        try:
            self.writer.write(len(data).to_bytes(8) + data)
            self.writer.flush()
        except OSError as error:
            raise BrokenChannel from error

    def _receive(self) -> Any:
        try:
            size = int.from_bytes(self.reader.read(8))
            if size > self.limit:
                raise BrokenChannel
            return self._decode(self.reader.read(size).decode())
        except Exception as error:
            raise BrokenChannel from error
