"""The manual's parameter tables. Run this file to print them afresh."""

from pathlib import Path

import pytest

from mogstudio.methods.filters import FILTERS
from mogstudio.methods.registry import PAPER_METHODS, find_method

DECLARED = {name: find_method(name).parameters for name in PAPER_METHODS} | {"filters": FILTERS}


def table(parameters):
    lines = ["| name | meaning | default | values |", "| --- | --- | --- | --- |"]
    for each in parameters:
        default = f"{each.default:g}" if isinstance(each.default, float) else str(each.default).lower()
        values = each.expected + (f" ({each.unit})" if each.unit else "")
        lines.append(f"| `{each.name}` | **{each.label}.** {each.help} | {default} | {values} |")
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("name", DECLARED)
def test_the_parameter_table_is_current(name):
    manual = Path(__file__).parents[3] / "docs" / "methods.md"
    assert f"\n{table(DECLARED[name])}\n" in manual.read_text("utf-8")


if __name__ == "__main__":
    print(*map(table, DECLARED.values()), sep="\n")
