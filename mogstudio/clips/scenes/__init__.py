"""Generated scenes with exact truth, opened as `demo:` and `demo:light-switch`."""

from mogstudio.clips.scenes.catalogue import SCENES, SceneInfo, open_scene

__all__ = ["SCENES", "SceneInfo", "open_scene"]
