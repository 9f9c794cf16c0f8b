"""`python -m mogstudio`."""

import sys

from mogstudio.cli import main

if __name__ == "__main__":
    sys.exit(main())
