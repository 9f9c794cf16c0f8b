import re

import pytest

from mogstudio.inspection.glossary import GLOSSARY, find_terms
from mogstudio.inspection.practice_pixel import parse_values, practise
from mogstudio.methods.recipe import Recipe

MIXTURES = ["stauffer-grimson", "haque", "proposed"]


def symbols(text):
    return [term.symbol for _, _, term in find_terms(text)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("P 0.72  R 0.97  F 0.83", ["P", "R", "F"]),
        ("K_j and K_max, not Keep or the", ["K_j", "K_max"]),
        ("Test 1 (Eq. 2): |x − μ| ≤ max(3σ, S)", ["Eq. 2", "x", "μ", "σ", "S"]),
        ("Two components in B", ["component", "B"]),
    ],
)
def test_symbols_are_found_whole(text, expected):
    assert symbols(text) == expected


def test_each_term_is_found_by_its_own_symbol():
    for terms in GLOSSARY.values():
        for term in terms:
            assert symbols(term.symbol) == [term.symbol]


def test_the_symbol_of_every_parameter_of_the_mixtures_is_explained():
    methods = [Recipe.of(name).method for name in MIXTURES]
    used = {each.symbol for method in methods for each in method.parameters if each.symbol}
    assert {symbol for symbol in used if symbols(symbol) != [symbol]} == set()


@pytest.mark.parametrize("name", MIXTURES)
def test_the_arithmetic_uses_no_unexplained_symbol_and_the_sentence_starts_without_numbers(name):
    trace = practise(Recipe.of(name), parse_values("100 104 180 182 30 140 (90, 120, 60) 101 " + "100 " * 50))
    for index in range(len(trace)):
        assert not re.search(r"\d", trace.why(index).partition(". ")[0])
        for step in trace.arithmetic(index):
            text = f"{step.title} {step.formula}"
            for start, end, _ in find_terms(text):
                text = text[:start] + " " * (end - start) + text[end:]
            assert not re.search(r"[α-ωΣ]|\b[A-Z]\b|Eq\.", text)
