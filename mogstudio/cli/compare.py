"""`compare`."""

from argparse import Namespace

from mogstudio.cli.choices import chosen_cases
from mogstudio.cli.output import print_json, progress_bar, tell
from mogstudio.experiments.studies import compare_case

DIFFERENT = 3


def compare(options: Namespace) -> int:
    cases = chosen_cases(options)
    with progress_bar("Comparing") as progress:
        results = [compare_case(case, progress) for case in cases]
    pairs = list(zip(cases, results, strict=True))
    if options.json:
        print_json([{"clip": case.label, **result.as_dict()} for case, result in pairs])
    else:
        print("\n\n".join(f"{case.label}: {result}" for case, result in pairs))
    tell(notice for case in cases for notice in case.notices)
    return 0 if all(result.agree for result in results) else DIFFERENT
