"""The argument parser of every command."""

from argparse import ArgumentParser
from typing import NoReturn

from tagtrellis.errors import InputError


class CommandParser(ArgumentParser):
    """An ArgumentParser that raises InputError on a usage error, instead of exiting."""

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see `{self.prog} --help`)")
