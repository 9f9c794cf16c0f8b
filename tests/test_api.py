"""The Python interface describes itself, so that a reference can be made from it."""

import inspect
import re

import pytest

import mogstudio

DESCRIBED = [
    name
    for name in mogstudio.__all__
    if inspect.isclass(each := getattr(mogstudio, name)) or inspect.isfunction(each)
]
MADE_BY_THE_STUDIO = {"Components", "Place", "Planes"}


@pytest.mark.parametrize("name", DESCRIBED)
def test_a_docstring_names_each_parameter_and_the_result(name):
    thing = getattr(mogstudio, name)
    text = thing.__doc__ or ""
    assert text and not text.startswith(f"{name}(")
    if name in MADE_BY_THE_STUDIO or (isinstance(thing, type) and issubclass(thing, Exception | int)):
        return
    text += "".join(base.__doc__ or "" for base in getattr(thing, "__mro__", ()))
    signature = inspect.signature(thing)
    assert [each for each in signature.parameters if not re.search(rf"`{each}`|\b{each}[:,]", text)] == []
    if inspect.isfunction(thing) and signature.return_annotation not in (None, "None"):
        assert re.search("Returns|Yields", text)
