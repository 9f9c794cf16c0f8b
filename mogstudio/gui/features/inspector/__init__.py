"""The inspector: why one pixel got its label, what its model holds, and how it came to."""

from mogstudio.gui.features.inspector.panel import TABS, Inspector

__all__ = ["TABS", "Inspector"]
