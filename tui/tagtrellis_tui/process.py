"""Configuration of the standard streams, and handling of termination signals."""

import io
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn


class Terminated(KeyboardInterrupt):
    """Raised on SIGTERM or SIGHUP, so that temporary files and child processes are cleaned up."""

    def __init__(self, signal_number: int) -> None:
        self.signal_number = signal_number


def configure_streams() -> None:
    """Set standard output to UTF-8 with LF line endings, and replace closed streams."""
    if sys.stdout is None:  # writing to a read-only descriptor still fails with EBADF
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if sys.stderr is None:  # print(file=None) would write the messages to standard output
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w", errors="backslashreplace")
    if isinstance(sys.stdout, io.TextIOWrapper):
        encoding = None if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="backslashreplace", newline="\n")


def discard_output() -> None:
    """Redirect standard output to the null device, so that the flush at exit cannot fail."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@contextmanager
def handle_termination_signals() -> Iterator[None]:
    """Raise Terminated on SIGTERM and SIGHUP, unless they are ignored, as under nohup."""
    handled_signals = [
        signal_number
        for signal_number in signal.Signals
        if signal_number.name in ("SIGTERM", "SIGHUP")
        and signal.getsignal(signal_number) == signal.SIG_DFL
        and threading.current_thread() is threading.main_thread()
    ]
    for signal_number in handled_signals:
        signal.signal(signal_number, _raise_terminated)
    try:
        yield
    finally:
        for signal_number in handled_signals:
            signal.signal(signal_number, signal.SIG_DFL)


def _raise_terminated(signal_number: int, frame: object) -> NoReturn:
    raise Terminated(signal_number)
