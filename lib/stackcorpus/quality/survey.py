"""Counts `threads` without reading a body: the ledger, and the figures by site that the gate needs."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from stackcorpus.model.account import Counts, Fidelity, Inputs
from stackcorpus.release.manifest import LedgerEntry

_IS_GIVEN = {
    "view_count": "view_count IS NOT NULL",
    "owner": "owner.user_id IS NOT NULL",
    "tags": "size(tags) > 0",
}
POST_KINDS: tuple[str, ...] = tuple(Counts.__annotations__)
KINDS = tuple(Inputs.__annotations__)


@dataclass
class Tally:
    inputs: Counter[str] = field(default_factory=Counter)
    shipped: Counter[str] = field(default_factory=Counter)
    lost: Counter[tuple[str, str, str]] = field(default_factory=Counter)  # By kind, fate and reason.
    fidelity: Counter[str] = field(default_factory=Counter)
    # By source: how many shipped threads there are, and how many of them have each expected field.
    given: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def reasons(self, fate: str, *kinds: str) -> Counter[str]:
        found: Counter[str] = Counter()
        for (kind, its_fate, reason), count in sorted(self.lost.items()):
            if kind in kinds and its_fate == fate:
                found[reason] += count
        return +found

    def ledger(self) -> dict[str, LedgerEntry]:
        return {
            kind: LedgerEntry(
                input=self.inputs[kind],
                shipped=self.shipped[kind],
                held_back=dict(self.reasons("held_back", kind)),
                quarantined=dict(self.reasons("quarantined", kind)),
            )
            for kind in KINDS
        }


@dataclass
class Survey:
    total: Tally = field(default_factory=Tally)
    sites: defaultdict[str | None, Tally] = field(default_factory=lambda: defaultdict(Tally))
    snapshots: dict[str, dict[str, Any]] = field(default_factory=dict)  # By source, of what ships.
    partial_threads: int = 0  # Of those that ship.


def ships(include_partial: bool) -> str:
    return "status IN ('whole', 'partial')" if include_partial else "status = 'whole'"


def take_survey(threads: DataFrame, include_partial: bool) -> Survey:
    figures = {
        "threads": "1",
        "partial": "IF(status = 'partial', 1, 0)",
        **{f"inputs_{kind}": f"inputs.{kind}" for kind in KINDS},
        **{f"in_record_{kind}": f"in_record.{kind}" for kind in POST_KINDS},
        **{name: f"fidelity.{name}" for name in Fidelity.__annotations__},
        **{name: f"IF({condition}, 1, 0)" for name, condition in _IS_GIVEN.items()},
    }
    # A thread has a row for each of its losses, and its own figures count on the first of them.
    sums = [F.expr(f"coalesce(sum(IF(pos > 0, 0, {value})), 0) AS {name}") for name, value in figures.items()]
    groups = (
        threads.selectExpr(
            "*", f"{ships(include_partial)} AS ships", "posexplode_outer(losses) AS (pos, loss)"
        )
        .groupBy(
            "site", "source", "ships", "reason", "loss.kind", "loss.fate", F.expr("loss.reason AS cause")
        )
        .agg(
            *sums,
            *map(F.expr, ["sum(loss.count) lost", "min(snapshot_date) oldest", "max(snapshot_date) newest"]),
        )
    )
    survey = Survey()
    for group in (row.asDict() for row in groups.collect()):
        _add(group, survey.total)
        _add(group, survey.sites[group["site"]])
        if group["ships"]:
            survey.partial_threads += group["partial"]
            _add_snapshot(group, survey.snapshots.setdefault(group["source"], {"threads": 0}))
    return survey


def _add(group: dict[str, Any], tally: Tally) -> None:
    if group["kind"]:
        tally.lost[group["kind"], group["fate"], group["cause"]] += group["lost"]
    for kind in KINDS:
        tally.inputs[kind] += group[f"inputs_{kind}"]
        # A page that could be read counts as shipped if its thread shipped.
        read = group[f"inputs_{kind}"] - (group["lost"] if group["kind"] == kind else 0)
        count = group.get(f"in_record_{kind}", read)
        if group["ships"]:
            tally.shipped[kind] += count
        else:
            tally.lost[kind, "held_back", group["reason"] or "unknown"] += count
    tally.fidelity.update({name: group[name] for name in Fidelity.__annotations__})
    if group["ships"]:
        tally.given[group["source"]].update({name: group[name] for name in ("threads", *_IS_GIVEN)})


def _add_snapshot(group: dict[str, Any], span: dict[str, Any]) -> None:
    span["threads"] += group["threads"]
    span["oldest"] = min(filter(None, [span.get("oldest"), group["oldest"]]), default=None)
    span["newest"] = max(filter(None, [span.get("newest"), group["newest"]]), default=None)
