"""Results pooled by a column of the user's table."""

from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import netc
import netrun

ROWS = "linnu+ssa,a\nmetso+ssa,b\nlinnu+ssa+si,a\nmetso+ssa+si,a\n"


def produced(rows=ROWS, header="target,Group"):
    Path("items.csv").write_text(f"{header}\n{rows}", encoding="utf-8")
    return netrun.produce("lintu_metso", Path("items.csv"), runs=500, seed=1)


def test_rates_are_pooled_and_their_interval_is_over_items():
    table = produced()
    rates = [1 - row["rate"] for row in table if row["is_correct"] and row["Group"] == "a"]
    row = netrun.by_condition(table, "group").rows[0]
    assert (row["Group"], row["category"], row["items"], row["runs"]) == ("a", "any error", 3, 1500)
    assert row["rate"] == pytest.approx(np.mean(rates))
    low, high = stats.t.interval(0.95, 2, np.mean(rates), stats.sem(rates))
    assert row["rate_low"] <= low + 1e-9 and high - 1e-9 <= row["rate_high"]


def test_a_refused_item_is_left_out_and_counted():
    pooled = netrun.by_condition(produced(f"{ROWS}talo+ssa,b\n"), "Group")
    assert pooled.summary["items_left_out"] == 1
    assert {row["items"] for row in pooled if row["Group"] == "b"} == {1}


def test_a_column_with_a_results_name_is_still_the_users():
    assert set(netrun.by_condition(produced(header="target,kind"), "kind")["input_kind"]) == {"a", "b"}


@pytest.mark.parametrize(
    ("rows", "column", "message"),
    [(ROWS, "grope", "Group"), (f"{ROWS}linnu+ssa,B\n", "Group", "both 'b' and 'B'")],
)
def test_refusals(rows, column, message):
    with pytest.raises(netc.NetcError, match=message):
        netrun.by_condition(produced(rows), column)
