"""What a clip's source text means: a path, a generated scene or a camera."""

import os
from dataclasses import dataclass
from typing import Literal, cast

Kind = Literal["path", "demo", "camera"]


@dataclass(frozen=True)
class Source:
    """`Source.parse` is the only code that knows the prefixes, and `str` gives the text back."""

    kind: Kind
    name: str = ""
    """The path, the scene's name or the camera's number. Empty for the default, or for a clip in memory."""

    @classmethod
    def parse(cls, text: "str | os.PathLike[str] | Source") -> "Source":
        if isinstance(text, Source):
            return text
        prefix, colon, name = os.fspath(text).partition(":")
        if colon and prefix in ("demo", "camera"):
            return cls(cast(Kind, prefix), name)
        return cls("path", os.fspath(text))

    @property
    def is_path(self) -> bool:
        return self.kind == "path"

    @property
    def is_demo(self) -> bool:
        return self.kind == "demo"

    @property
    def is_camera(self) -> bool:
        return self.kind == "camera"

    def __str__(self) -> str:
        return self.name if self.is_path else f"{self.kind}:{self.name}"
