"""The menu of presets."""

from dataclasses import replace
from functools import partial

from PyQt6.QtWidgets import QMenu, QWidget

from mogstudio.errors import InputError
from mogstudio.experiments.experiment import Experiment
from mogstudio.experiments.presets import BUILT_IN, apply_preset, delete_preset, preset_names, save_preset
from mogstudio.gui.applying import with_own_values
from mogstudio.gui.common.messages import ask_text, confirm
from mogstudio.gui.common.widgets import add_item
from mogstudio.gui.session import Session


def _with_preset(experiment: Experiment, name: str) -> Experiment:
    """The panes that it changes follow the shared sliders again, wherever their values agree."""
    pairs = enumerate(zip(experiment.panes, apply_preset(experiment, name).panes, strict=True))
    changed = {position: replace(new, own=frozenset()) for position, (old, new) in pairs if new != old}
    for position, pane in changed.items():
        experiment = experiment.with_pane(position, pane)
    return with_own_values(experiment, changed.values())


def fill_presets_menu(parent: QWidget, session: Session, menu: QMenu) -> None:
    own = [name for name in preset_names() if name not in BUILT_IN]

    def apply(name: str) -> None:
        with session.reporting():
            session.change(_with_preset(session.experiment, name))

    def in_force(name: str) -> bool:
        try:
            return apply_preset(session.experiment, name) == session.experiment
        except InputError:  # choosing it says why
            return False

    def save(name: str) -> None:
        experiment = session.experiment
        session.tasks.run(
            "",
            lambda _: save_preset(experiment, name),
            lambda _: session.say(f"Saved the preset {name}."),
        )

    def named(name: str) -> None:
        if name.strip() in own:
            confirm(parent, f"Replace your preset {name.strip()}?", "Replace", partial(save, name))
        else:
            save(name)

    def delete(name: str) -> None:
        confirm(
            parent,
            f"Delete your preset {name}?",
            "Delete",
            lambda: session.tasks.run("", lambda _: delete_preset(name)),
        )

    for names in (BUILT_IN, own):
        for name in names:
            add_item(menu, name, partial(apply, name), in_force(name))
        menu.addSeparator()
    add_item(
        menu, "Save these values as a preset…", lambda: ask_text(parent, "Save a preset", "Name:", "", named)
    )
    if own:
        deleting = QMenu("Delete", menu)
        menu.addMenu(deleting)
        for name in own:
            add_item(deleting, name, partial(delete, name))
