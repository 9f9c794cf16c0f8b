import os
from pathlib import Path

import pytest
from hypothesis import settings

from mogstudio.methods import plugins, registry

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
if os.name == "nt":  # where the offscreen plugin finds no fonts by itself
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"], "Fonts")))

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def qapp(qapp):
    if os.name == "nt":  # else the offscreen plugin takes the first font in the alphabet
        font = qapp.font()
        font.setFamilies(["Segoe UI", "DejaVu Sans"])
        qapp.setFont(font)
    return qapp


@pytest.fixture(scope="session")
def data():
    """The folder of real benchmark clips. Tests that need it are skipped without it."""
    if not os.environ.get("MOGSTUDIO_DATA"):
        pytest.skip("MOGSTUDIO_DATA is not set")
    return Path(os.environ["MOGSTUDIO_DATA"])


@pytest.fixture(autouse=True)
def user_folders(tmp_path_factory, monkeypatch):
    """No test reads or writes the real user's settings, on any platform."""
    home = tmp_path_factory.mktemp("home")
    for name in ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, str(home))
    return home


@pytest.fixture(autouse=True)
def own_methods(monkeypatch):
    """A method that one test registers can't take a name from the next."""
    monkeypatch.setattr(registry, "_METHODS", dict(registry._METHODS))
    monkeypatch.setattr(plugins, "_loaded", dict(plugins._loaded))
