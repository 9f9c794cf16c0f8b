"""A compiled rule gives what the same plain Python gives, or an error at its line."""

import random
import re
import warnings

import numpy as np
import pytest

import mogstudio
from mogstudio import Colour, InputError, Recipe
from mogstudio.inspection.line_trace import trace_update

DTYPES = ("bool", "uint8", "int8", "uint16", "int32", "uint32", "int64", "uint64", "float32", "float64")
HEAD = f"""\
import math
import numpy as np
from mogstudio import Colour, Parameter, Rule
TABLES = [np.array([0, 1.1, 100.7, 127.3]).astype(each) for each in {DTYPES}]
{", ".join(DTYPES).upper()} = TABLES
TENTHS, GAIN, PAIR = (0.1,) * 8, np.float32(0.1), (np.uint8(200), np.uint8(100))
def hashed(n):
    h = 0
    for _ in range(n):
        h = h * 31 + 200
    return h
def spin(n):
    for _ in range(n):
        pass
    return n
def wait():
    while True: pass
"""
RULE = """\
class Pixel:
    result: float
class Mine(Rule):
    name, compiled = "mine", {compiled}
    parameters = (Parameter("case", 0, 0, 9999),)
    def update(self, pixel: Pixel, x, t):
        {names}
{cases}
        return False
"""
NAMES = "i, n, f, g, b = int(x.red) % 4, int(x.green) - 100, x.blue / 7 - 9, x.red / 10, x.red > x.green"
FIRST_LINE = (HEAD + RULE).splitlines().index("{cases}") + 1
VALUES = [(3, 170, 200), (202, 103, 11), (77, 100, 63), (0, 37, 255), (254, 255, 90), (131, 98, 131)]


def load(folder, statements, compiled=True):
    """One compilation holds all the statements, and the parameter chooses which."""
    cases = "\n".join(f"        if self.case == {at}: {each}" for at, each in enumerate(statements))
    path = folder / "mine.py"
    path.write_text(HEAD + RULE.format(cases=cases, names=NAMES, compiled=compiled), encoding="utf-8")
    mogstudio.load_plugin(path)
    return Recipe.of("mine")


def outcomes(folder, expressions, values=VALUES):
    """For each expression and value: Python's result or None, and the rule's result or its error."""
    statements, refused = [f"y{at} = {each}; pixel.result = y{at}" for at, each in enumerate(expressions)], {}
    while True:
        try:
            recipe = load(folder, statements)
            break
        except InputError as error:
            at = error.line - FIRST_LINE
            assert at not in refused, error
            statements[at], refused[at] = "pass", error
    names = {}
    exec(HEAD, names)
    for at, expression in enumerate(expressions):
        chosen = recipe.with_values({"case": at})
        for value in values:
            exec(NAMES, names := names | {"x": Colour(*value), "t": 0})
            with warnings.catch_warnings(action="ignore"):
                try:
                    expected = float(eval(expression, names))
                except (ArithmeticError, ValueError, TypeError, IndexError):
                    expected = None
                try:
                    model = chosen.start(1, 1)
                    model.apply(np.array([[value]], np.uint8))
                    got = model.maps()["result"].values.item()
                except InputError as error:
                    assert error.line == FIRST_LINE + at or "hashed" in expression, error
                    got = error
            yield expression, value, expected, refused.get(at, got)


EQUAL = [
    "hashed(9) % 1000",
    "(n * 1103515245 * 1103 + 12345) % 2**31",
    "~(x.red > x.green)",
    "-b + abs(b) + (b + b) + (b << 3)",
    "int(UINT8[i]) * 300 - 7",
    "UINT8[i] - x.red + INT64[i] * UINT8[i]",
    "FLOAT32[i] * FLOAT64[i]",
    "sum(FLOAT32[i] * x)",
    "sum(TENTHS) == 0.8",
    "sum(0.1 for _ in range(8 + i))",
    "sum(TENTHS, 1) + sum(TENTHS, f)",
    "sum(x / 7)",
    "sum(FLOAT64[0] + 0.1 for _ in range(8))",
    "divmod(n, 7)[0] + divmod(f, 0.3)[1]",
    "np.sqrt(g) + np.abs(f) + np.minimum(f, 3) + max(FLOAT64) + len(UINT8)",
    "np.searchsorted(FLOAT64, g) + (1 in INT64) + TENTHS[UINT8[1]] + spin(INT32[i])",
    "spin(20_000)",
    "round(f, 2) + round(2.675 + t, 2) + round(f * 1e17, 3)",
    "float(np.float32(f)) * 0.1",
    "UINT8[i] * 0.5 + (UINT8[i] > 5) + float(FLOAT32[i]) * 0.1 + round(f * 100) / 100",
    "np.round(f, 2) + np.float64(n) + np.power(n, 2) + np.maximum(n, 0)",
]
EQUAL_OR_ERROR = [
    "n >> 64 + i",
    "~(UINT8[i] > 5)",
    "round(x.blue / 200, 2) + round(x.green * 5, -1)",
    "round(n * 5, -1) + round(n, 1)",
    "round(FLOAT64[i] * 0 + 2.675, 2)",
    "UINT8[i] * 0.5 + UINT8[i] // 3 + (UINT8[i] + 1)",
    "~UINT8[i]",
    "FLOAT32[i] * 0.1 + f",
    "FLOAT32[i] == 1.1",
    "GAIN * f",
    "np.float32(f) * 0.1",
    "sum(v * 0.1 for v in FLOAT32)",
    "FLOAT32.mean() * f + np.dot(FLOAT64, FLOAT64) + np.round(f, 2)",
    "np.tanh(np.float32(f))",
    "np.int32(n * n) ** (g / 9)",
    "np.power(n, -1)",
    "np.bool_(0.5 + t)",
    "hashed(20) % 1000",
    "(200000 + t) ** 4 % 1000",
    "(1 << 70 + t) % 1000",
    "1 << n",
    "(i + 2**63) % 7",
    "(2**63 + 1 if b else 0.5) % 2",
    "n < 2**63",
    "3 ** (40 + i) % 10",
    "-(t - 2**62 - 2**62) > 0",
    "int(f * 1e30) % 7 + round(f * 1e30) % 7",
    "math.floor(f * 1e30) % 7",
    "2**53 + 1 + t == 2.0**53",
    "(2**53 + 1 + t) / 3",
    "(2**53 + 1 if b else 0.5) % 2",
    "max(n, 0.5) ** 11 % 7",
    "UINT8[i] + UINT8[3] + 100",
    "UINT8[i] - 5",
    "UINT8[i] * 300",
    "-UINT8[i] + 0.5",
    "PAIR[0] + PAIR[1]",
    "sum(UINT8) + sum(v for v in INT8)",
    "BOOL[i] + BOOL[1]",
    "(FLOAT64[i] > 0) + (FLOAT64[i] > 1)",
    "max(FLOAT32[i], 2.3) * 0.1",
    "sum(min(v / 7, 5) for v in x)",
    "np.uint8(n) + 200",
    "math.gcd(n, t - 2**62 - 2**62)",
    "max(TENTHS[i] * math.nan, 1.0) > 0",
]


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    found = {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("mogstudio.methods.registry._METHODS", {})
        patch.setattr("mogstudio.methods.plugins._loaded", {})
        for expression, _, *results in outcomes(tmp_path_factory.mktemp("rule"), EQUAL + EQUAL_OR_ERROR):
            found.setdefault(expression, []).append(results)
    return found


@pytest.mark.parametrize("expression", EQUAL + EQUAL_OR_ERROR)
def test_an_example_equals_python(examples, expression):
    for expected, got in examples[expression]:
        assert got == expected or (expression in EQUAL_OR_ERROR and isinstance(got, InputError))


def test_an_overflow_says_so(examples):
    assert "64 bits" in str(examples["hashed(20) % 1000"][0][1])


def test_functions_of_floats_agree_to_the_last_digit(tmp_path):
    expressions = ["f**3", "g**0.5", "2**f", "10**f", "(g + 1) ** -1", "round(x.red / 200, 2) + round(f, 1)"]
    expressions += ["sum(x / 7)", "sum((x / 7) ** (t + 2.0))", "f // 0.1"]
    expressions = [re.sub(r"\bf\b", "(f * g / 30)", each) for each in expressions]
    frame = np.random.default_rng(0).integers(0, 256, (1, 3000, 3), np.uint8)
    statements = [f"pixel.result = {each}" for each in expressions]
    recipes = [load(tmp_path, statements, compiled) for compiled in (True, False)]
    for at, expression in enumerate(expressions):
        models = [recipe.with_values({"case": at}).start(1, 3000) for recipe in recipes]
        for model in models:
            model.apply(frame)
        assert np.array_equal(*(model.maps()["result"].values for model in models)), expression


def test_squares_and_numpys_functions_differ_in_the_last_digit_at_most(tmp_path):
    expressions = [f"np.{name}(g + 0.5)" for name in OF_BOTH] + ["np.power(g, 0.3)", "np.hypot(f, g)"]
    expressions += [
        "f**2",
        "math.pow(f, 2)",
        "math.hypot(f, g)",
        "math.gamma(g / 50 + 1)",
        "math.lgamma(g + 9)",
    ]
    for expression, _, expected, got in outcomes(tmp_path, expressions):
        assert got == pytest.approx(expected, rel=1e-15, abs=0), expression


WHOLE = ["n", "i", "b", "3", "-7", "200", "(n * 2**55 + 1)", *(f"{each.upper()}[i]" for each in DTYPES[1:8])]
REAL = ["f", "g", "0.1", "2.5", "(f * 1e17)", "FLOAT32[i]", "FLOAT64[i]"]
SHARED = ["({0} + {1})", "({0} - {1})", "({0} * {1})", "({0} // {1})", "({0} % {1})", "(-{0})", "abs({0})"]
SHARED += ["min({0}, {1})", "max({0}, {1})", "({0} if b else {1})", "({0} or {1})", "({0})**3"]
SHARED += ["sum({0} for _ in range(i + 5))", "round({0}, i - 1)", "divmod({0}, {1})[1]"]
TO_WHOLE = ["({0} < {1})", "({0} == {1})", "(not {0})", "int({0})", "round({0})", "bool({0})", "BOOL[i]"]
TO_WHOLE += ["math.floor({0})", "math.ceil({0})", "math.trunc(float({0}))", "math.isfinite({0})"]
BITS = ["({0} & {1})", "({0} | {1})", "({0} ^ {1})", "(~{0})", "({0} << {1} % 70)", "({0} >> {1})"]
TO_REAL = ["({0} / {1})", "float({0})", "abs({0}) ** ({1} % 5)", "sum(x * {0})", "np.float32({0})"]
TO_REAL += [f"math.{name}({{0}}, {{1}})" for name in ("atan2", "copysign")]
OF_BOTH = ("sqrt", "exp", "expm1", "log", "log2", "log10", "log1p", "sin", "cos", "tan", "tanh", "degrees")
TO_REAL += [f"math.{name}({{0}})" for name in OF_BOTH]
TO_REAL += [f"math.{name}({{0}})" for name in ("atan", "asinh", "erf", "erfc", "radians")]


def expression_of(chance, depth, whole):
    if not depth:
        return chance.choice(WHOLE if whole or chance.random() < 0.3 else REAL)
    forms = chance.choice([SHARED, SHARED, TO_WHOLE, BITS] if whole else [SHARED, TO_REAL])
    whole = whole and forms is not TO_WHOLE
    return chance.choice(forms).format(*(expression_of(chance, chance.randrange(depth), whole) for _ in "ab"))


@pytest.mark.parametrize("seed", range(2))
def test_random_expressions_equal_python(tmp_path, seed):
    chance = random.Random(seed)
    expressions = [expression_of(chance, 3, chance.random() < 0.5) for _ in range(100)]
    results = list(outcomes(tmp_path, expressions))
    wrong = [each for each in results if each[2] != each[3] and not isinstance(each[3], InputError)]
    assert not wrong, "\n".join(map(str, wrong))
    assert sum(expected == got for *_, expected, got in results) > 0.4 * 100 * len(VALUES)


LONG_LOOPS = [
    "spin(1_000_000)",
    "wait()",
    "y = sum(1 for _ in range(10**6))",
    "y = sum(spin(1000) for _ in range(1000))",
    "y = any(a + c < 0 for a in range(1000) for c in range(1000))",
    "y = sum(1 for a in TENTHS for c in UINT8 if spin(5000))",
]


@pytest.mark.parametrize("compiled", [True, False])
def test_a_very_long_loop_is_an_error_at_its_line(tmp_path, compiled):
    loops = LONG_LOOPS + (["y = sum(range(10**7))", "y = max(range(10**7))"] if compiled else [])
    recipe, in_spin = load(tmp_path, loops, compiled), HEAD.splitlines().index("def spin(n):") + 2
    for at in range(len(loops)):
        chosen = recipe.with_values({"case": at})
        with pytest.raises(InputError, match="still going") as caught:
            chosen.start(1, 1).apply(np.zeros((1, 1, 3), np.uint8))
        assert caught.value.line in (FIRST_LINE + at, in_spin, in_spin + 4)
        with pytest.raises(InputError, match="still going"):
            mogstudio.trace_lines(chosen.method, chosen.params, np.zeros((1, 3), np.uint8))


def test_watching_an_endless_update_ends(tmp_path):
    model = load(tmp_path, ["wait()"], True).start(1, 1)
    assert "still going" in trace_update(model, np.zeros((1, 1, 3), np.uint8), 0, 0).note


def test_a_very_long_loop_in_gate_is_an_error():
    class Slow(mogstudio.find_method("kde")):
        name = "slow"

        def gate(self, pixel):
            return sum(1 for _ in range(1_000_000))

    model = mogstudio.create(Slow)
    model.apply(np.zeros((1, 1, 3), np.uint8))
    with pytest.raises(InputError, match="still going"):
        model.mixture(0, 0)


LARGE = """\
from mogstudio import Components, Rule
class Component:
    weight: float
class Pixel:
    {field}
    pairs: int
class Large(Rule):
    name, capacity, compiled = "large", 1024, {compiled}
    def update(self, pixel: Pixel, x, t):
        {fill}
        pixel.pairs = sum(1 for a in {items} for b in {items})
        return False
"""
COMPONENTS = "components: Components[Component]", "for _ in range(1024): pixel.components.add(weight=1)"


@pytest.mark.parametrize(
    ("field", "fill", "items", "count", "compiled"),
    [
        (*COMPONENTS, "pixel.components", 1024, True),
        (*COMPONENTS, "pixel.components", 1024, False),
        (*COMPONENTS, "range(len(pixel.components))", 1024, True),
        ("samples: list[float] = [0.0] * 4000", "pixel.samples[t] = x.red", "range(4000)", 4000, True),
    ],
)
def test_nested_loops_over_a_large_state_run(tmp_path, field, fill, items, count, compiled):
    path = tmp_path / "large.py"
    path.write_text(LARGE.format(field=field, fill=fill, items=items, compiled=compiled), encoding="utf-8")
    mogstudio.load_plugin(path)
    model = Recipe.of("large").start(1, 1)
    model.apply(np.zeros((1, 1, 3), np.uint8))
    assert model.maps()["pairs"].values.item() == count**2
