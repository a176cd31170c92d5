"""The dataset card: Hugging Face front matter, and what a trainer and a lawyer need to know."""

from collections.abc import Iterable, Mapping, Sequence
from posixpath import dirname
from typing import Any, NamedTuple

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from stackcorpus.model.shapes import features, field_tables
from stackcorpus.network.licenses import LICENSES, license_url
from stackcorpus.release.collection import threads_of
from stackcorpus.release.manifest import Manifest, site_of_shard
from stackcorpus.release.shard_files import shard_suffix
from stackcorpus.release.summary import by_reason, crawl_gaps, shipped_text

# The Hub has no id for CC BY-SA 2.5.
_HUB_LICENSES = {"CC BY-SA 2.5": "cc", "CC BY-SA 3.0": "cc-by-sa-3.0", "CC BY-SA 4.0": "cc-by-sa-4.0"}


class Config(NamedTuple):
    """What `load_dataset(DIR, name)` loads."""

    name: str
    shape: type
    splits: Mapping[str, str]  # A glob for each split. It must match a file.


def front_matter(title: str, configs: Sequence[Config], licenses: Iterable[str]) -> str:
    """The first config is the default."""
    # Configs share one list of features, so that YAML writes it out only once.
    shapes = {config.shape: features(config.shape) for config in configs}
    matter = {
        "pretty_name": title,
        "license": [_HUB_LICENSES[name] for name in sorted(set(licenses))],
        "task_categories": ["text-generation", "question-answering"],
        "configs": [
            {
                "config_name": config.name,
                "data_files": [{"split": split, "path": glob} for split, glob in config.splits.items()],
            }
            | ({"default": True} if config is configs[0] else {})
            for config in configs
        ],
        "dataset_info": [{"config_name": c.name, "features": shapes[c.shape]} for c in configs],
    }
    return f"---\n{yaml.safe_dump(matter, sort_keys=False)}---\n"


def license_table(licenses: Mapping[str, Mapping[str, int]]) -> str:
    """Markdown, from the `licenses` of the manifest's counts."""
    kinds = sorted(licenses, key=lambda kind: (not kind.startswith("question"), kind))
    rows = [["Licence", *map(str.capitalize, kinds)], ["---", *("---:" for _ in kinds)]]
    rows += [
        [f"[{name}]({license_url(name)})", *(f"{licenses[kind].get(name, 0):,}" for kind in kinds)]
        for name in LICENSES
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def card_template(package: str, name: str = "card.md.jinja") -> Template:
    templates = Environment(loader=PackageLoader(package), undefined=StrictUndefined, trim_blocks=True)
    templates.filters |= {"number": "{:,}".format, "by_reason": by_reason, "quoted": _quoted}
    return templates.get_template(name)


def thread_card(manifest: Manifest) -> bytes:
    counts = manifest["counts"]["threads"]
    shape, files = threads_of(manifest).shape, f"*{shard_suffix(manifest['settings'])}"
    folders = {site_of_shard(shard["path"]): dirname(shard["path"]) for shard in manifest["shards"]}
    configs = [Config("all", shape, {"train": f"threads/*/{files}"})]
    configs += [Config(site, shape, {"train": f"{folders[site]}/{files}"}) for site in counts["sites"]]
    used = (name for numbers in counts["licenses"].values() for name in numbers)
    body = card_template("stackcorpus.release").render(
        manifest,
        shipped=shipped_text(manifest),
        files=files,
        crawl_gaps=list(crawl_gaps(manifest["sources"]["crawled"])),
        sites=counts["sites"],
        license_table=license_table(counts["licenses"]),
        fields=field_tables(shape, "###"),
    )
    return (front_matter("Stack Exchange threads", configs, used) + "\n" + body).encode()


def _quoted(text: Any) -> str:
    """A user's own words, as a code span that nothing in them can end."""
    return "`" + " ".join(str(text).replace("`", "'").split()) + "`"
