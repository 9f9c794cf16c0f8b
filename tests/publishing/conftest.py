from tests.footage import dataset, plugin, video, workplace  # noqa: F401
