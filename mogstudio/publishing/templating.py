"""Documents from the Jinja2 files in `templates/`. Every value that they print is escaped."""

from functools import cache
from typing import Any

import mogstudio
from mogstudio.publishing.latex import latex_text


def render(template: str, **values: object) -> str:
    """A .tex template writes `<< >>`, `<% %>` and `<# #>`, since braces belong to LaTeX."""
    return (
        _environment(template.endswith(".tex"))
        .get_template(template)
        .render(values, version=mogstudio.__version__)
    )


@cache
def _environment(latex: bool) -> Any:
    from jinja2 import Environment, PackageLoader, StrictUndefined  # here, to keep start-up quick
    from markupsafe import Markup

    environment = Environment(loader=PackageLoader(__package__), autoescape=True, undefined=StrictUndefined)
    environment.trim_blocks = environment.lstrip_blocks = environment.keep_trailing_newline = True
    if latex:
        environment.variable_start_string, environment.variable_end_string = "<<", ">>"
        environment.block_start_string, environment.block_end_string = "<%", "%>"
        environment.comment_start_string, environment.comment_end_string = "<#", "#>"
        # Jinja2 leaves `Markup` alone, so this takes the place of its escaping for HTML.
        environment.finalize = lambda text: text if isinstance(text, Markup) else Markup(latex_text(text))
    return environment
