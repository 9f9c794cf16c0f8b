"""The inspector: why one pixel got its label, what its model holds, and how it came to."""

from functools import partial
from typing import TYPE_CHECKING

from mogstudio.gui.inspector.panel import TABS, Inspector

if TYPE_CHECKING:
    from mogstudio.gui.window import Window

__all__ = ["Inspector", "install"]


def install(window: "Window") -> None:
    inspector, menus = Inspector(window.session), window.menus
    inspector.said.connect(window.status.say)
    window.bottom.addWidget(inspector)
    window.bottom.setStretchFactor(0, 1)
    window.bottom.setStretchFactor(1, 2)
    window.bottom.setSizes([1000, 2000])
    menus.separate("View")
    for key, (name, title) in enumerate(TABS.items(), 1):
        menus.add("View", f"Inspector: {title.lower()}", partial(inspector.show_tab, name), str(key))
    menus.separate("Go")
    menus.add("Go", "Next &interesting pixel", inspector.guide.find_next, "I")
    menus.add("Go", "&Pin or unpin the pixel", inspector.guide.toggle_pin, "P")
    menus.add("Go", "&Unpin all", inspector.guide.unpin_all)
