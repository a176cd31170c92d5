"""The views' dataset card."""

from collections.abc import Iterator

from stackcorpus.model.shapes import field_tables
from stackcorpus.release.card import Config, card_template, front_matter, license_table
from stackcorpus.release.manifest import Manifest
from stackcorpus.release.shard_files import shard_suffix
from stackcorpus.views.account import rule_lines
from stackcorpus.views.records import VIEWS


def views_card(manifest: Manifest) -> bytes:
    licenses = {view: manifest["counts"][view]["licenses"] for view in VIEWS if view in manifest["counts"]}
    used = (name for kinds in licenses.values() for numbers in kinds.values() for name in numbers)
    tables = (
        table for view in manifest["views"] for table in field_tables(VIEWS[view].shape, "###").split("### ")
    )
    body = card_template("stackcorpus.views").render(
        manifest,
        threads_in=next(iter(manifest["ledger"].values()))["input"],
        rule_lines=list(rule_lines(manifest)),
        license_tables={view: license_table(kinds) for view, kinds in licenses.items()},
        fields="\n\n".join(dict.fromkeys(f"### {table.strip()}" for table in tables if table)),
    )
    matter = front_matter("Stack Exchange, ready to train on", list(_configs(manifest)), used)
    return f"{matter}\n{body}\n".encode()


def _configs(manifest: Manifest) -> Iterator[Config]:
    """`datasets` refuses a whole folder for one split without files, so the empty ones go unnamed."""
    files = f"*/*{shard_suffix(manifest['settings'])}"
    for name, view in manifest["views"].items():
        splits = view["splits"]
        if globs := {split: f"{name}/{split}/{files}" for split in splits if splits[split]["records"]}:
            yield Config(name, VIEWS[name].shape, globs)
