"""What a report holds, as a frozen value, and the command-line words that say the same."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from mogstudio.errors import InputError, unknown_name
from mogstudio.evaluation.metrics import MEASURE_NAMES
from mogstudio.experiments.pane_names import value_text
from mogstudio.methods.parameters import Value
from mogstudio.publishing.exports.printing import USUAL_LOOK, PrintStyle

GROUPINGS = ("video", "category")


@dataclass(frozen=True)
class ReportOptions:
    metrics: tuple[str, ...] = ()
    """Each gets tables, and the first also the test and the plots. With none, that is F."""
    decimals: int = 3
    by: str = ""
    """One of GROUPINGS, or both if empty."""
    vary: Mapping[str, str] = field(default_factory=dict)
    """The curves' parameters as NAME or METHOD.NAME, with values as `sweep` reads them, or none."""
    curves: bool = True
    with_defaults: bool = False
    """Whether a method with changed values gets its defaults beside it."""
    look: PrintStyle = USUAL_LOOK
    against: str = ""
    """The method that each of the others is tested against. Without one, every pair is tested."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "metrics", tuple(dict.fromkeys(map(_metric, self.metrics))))
        if self.decimals not in range(11):
            raise InputError(f"A table has from 0 to 10 decimals, not {self.decimals}.")
        if self.by and self.by not in GROUPINGS:
            raise unknown_name("grouping", self.by, GROUPINGS)
        if self.vary and not self.curves:
            raise InputError("Parameters to vary are for the curves, which are turned off.")

    @property
    def metric(self) -> str:
        return self.metrics[0] if self.metrics else "f_measure"

    def words(self) -> list[str]:
        words = [word for metric in self.metrics for word in ("--metric", metric)]
        words += _changed("--decimals", self.decimals, ReportOptions.decimals)
        words += _changed("--by", self.by, "") + _changed("--against", self.against, "")
        for name, text in self.vary.items():
            words += ["--vary", f"{name}={text}" if text else name]
        words += _changed("--no-curves", self.curves, True)
        words += _changed("--with-defaults", self.with_defaults, False)
        words += _changed("--width", self.look.width, USUAL_LOOK.width)
        words += _changed("--font-size", self.look.font_size, USUAL_LOOK.font_size)
        words += _changed("--boxes", self.look.boxes, False) + _changed("--show-f", self.look.scores, False)
        return words


def _changed(flag: str, value: Value, default: Value) -> list[str]:
    """The words that set an option. A switch takes no value."""
    if value == default:
        return []
    return [flag] if isinstance(default, bool) else [flag, value_text(value)]


def _metric(name: str) -> str:
    known = {text.lower(): key for key, title in MEASURE_NAMES.items() for text in (key, title)}
    known["f"] = "f_measure"
    if name.lower() not in known:
        raise unknown_name("metric", name, MEASURE_NAMES)
    return known[name.lower()]
