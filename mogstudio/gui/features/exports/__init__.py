"""The Export and Report commands, and a pane's Copy and Save."""

from functools import partial

from mogstudio.gui.studio import Studio
from mogstudio.gui.view import METHODS, ORIGINAL, TRUTH


def install(studio: Studio) -> None:
    session = studio.session

    def run(kind: str, copy: bool, part: str = METHODS) -> None:
        from mogstudio.gui.features.exports import commands  # only now, to keep the start quick

        column = {ORIGINAL: 0, TRUTH: 1}.get(part, 2 + session.position)
        (commands.copy if copy else commands.open_dialog)(
            studio.writer, kind, commands.on_screen(session, column)
        )

    studio.commands.bind("Export…", partial(run, "Figure", False))
    studio.commands.bind("Report…", partial(run, "Report", False))
    studio.commands.bind("Copy picture", partial(run, "One pane", True))
    studio.commands.bind("Save picture…", partial(run, "One pane", False))
