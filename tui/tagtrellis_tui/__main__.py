"""`python -m tagtrellis_tui` is the `tagtrellis` command."""

import sys

from tagtrellis_tui.cli import main

if __name__ == "__main__":
    sys.exit(main())
