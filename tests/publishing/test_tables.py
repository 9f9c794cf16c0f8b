from mogstudio.publishing.tables import Cell, Table, named_row

NAME = "<i>&_50% {{ x }}"


def test_names_stay_text_in_every_form():
    table = Table.headed([NAME, NAME], [named_row(NAME, [Cell("< 0.5", best=True)], "member")])
    assert table.html().count("&lt;i&gt;&amp;_50% {{ x }}") == 3 and "<b>&lt; 0.5</b>" in table.html()
    for source in (table.latex(), table.booktabs()):
        assert source.count(r"\textless{}i\textgreater{}\&\_50\%") == 3
        assert "&lt;" not in source and "{{ x }}" not in source


def test_a_transposed_table_keeps_its_best_cells():
    rows = [named_row("walk", [Cell("0.9", True), Cell("0.1")])]
    turned = Table.headed(["Video", "A", "B"], rows).transposed("Method")
    assert list(turned.columns.values()) == ["Method", "walk"]
    assert turned.cells() == [[Cell("A"), Cell("0.9", True)], [Cell("B"), Cell("0.1")]]
