"""The `mogstudio` command. It only reads arguments and prints; the work is done by the layers below."""

from mogstudio.cli.entry import main

__all__ = ["main"]
