"""The commands. Each names its settings and its function, which are imported only when it is called."""

import pkgutil
from typing import Any, NamedTuple, cast

from stackcorpus.settings import Settings


class Command(NamedTuple):
    summary: str
    settings: str
    run: str


def settings_class(command: str) -> type[Settings]:
    return cast(type[Settings], pkgutil.resolve_name(f"stackcorpus.{COMMANDS[command].settings}"))


def function_of(command: str) -> Any:
    return pkgutil.resolve_name(f"stackcorpus.{COMMANDS[command].run}")


COMMANDS = {
    "demo": Command(
        "crawl a small built-in site and build a release from it",
        "demo.settings:DemoSettings",
        "demo.command:run_demo",
    ),
    "plan": Command(
        "estimate the requests, days and cost of a crawl or the API",
        "crawl.settings:PlanSettings",
        "crawl.planning.command:run_plan",
    ),
    "fetch": Command(
        "read sites into the lake, by a crawl or through the API",
        "crawl.settings:FetchSettings",
        "crawl.command:run_fetch",
    ),
    "download": Command(
        "get data dumps from archive.org",
        "archives.download.settings:DownloadSettings",
        "archives.download.command:run_download",
    ),
    "import": Command(
        "read saved pages, WARC files, API replies and data dumps into the lake",
        "archives.settings:ImportSettings",
        "archives.command:run_import",
    ),
    "build": Command(
        "run every stage, from parse to export", "stages.settings:BuildSettings", "stages.commands:run_build"
    ),
    "parse": Command(
        "read the posts out of raw pages", "stages.settings:ParseSettings", "stages.commands:run_parse"
    ),
    "convert": Command(
        "turn bodies into Markdown", "stages.settings:ConvertSettings", "stages.commands:run_convert"
    ),
    "license": Command(
        "show the licence mix, and audit the rules that derive it",
        "stages.settings:LicenseSettings",
        "stages.commands:run_license",
    ),
    "assemble": Command("group posts into threads", "settings:LakeSettings", "stages.commands:run_assemble"),
    "validate": Command(
        "run the quality checks on the threads",
        "quality.settings:ValidateSettings",
        "stages.commands:run_validate",
    ),
    "export": Command(
        "check the threads and write a release",
        "stages.export_settings:ExportSettings",
        "stages.commands:run_export",
    ),
    "status": Command(
        "show what a lake holds and what a crawl has left",
        "settings:LakeSettings",
        "stages.status:run_status",
    ),
    "verify": Command(
        "check a release, given only its folder",
        "stages.export_settings:VerifySettings",
        "stages.verify:run_verify",
    ),
    "diff": Command(
        "compare two releases, and write what changed as a delivery",
        "release.settings:DiffSettings",
        "stages.diff:run_diff",
    ),
    "sample": Command(
        "write a small release of hard cases, with a report to review",
        "review.settings:SampleSettings",
        "review.command:run_sample",
    ),
    "forget": Command(
        "keep a question, answer, comment or user out of every later release",
        "stages.settings:ForgetSettings",
        "stages.forget:run_forget",
    ),
    "clean": Command(
        "free the lake's unneeded files, and erase what is forgotten",
        "stages.settings:CleanSettings",
        "stages.clean:run_clean",
    ),
    "views": Command(
        "make pre-training, chat, preference and retrieval data from a release",
        "views.settings:ViewsSettings",
        "views.command:run_views",
    ),
}
