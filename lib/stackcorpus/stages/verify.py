"""`verify`: checks a release, its views or a delivery, with nothing but the folder."""

from importlib import import_module

from stackcorpus.errors import StackcorpusError
from stackcorpus.progress import counted, step
from stackcorpus.release.folder import UNFINISHED, drafts_in
from stackcorpus.release.manifest import listed_files
from stackcorpus.release.reader import open_release, read_records
from stackcorpus.release.summary import seal_line
from stackcorpus.release.verify import MISCOUNTED, check_folder, manifest_faults, refuse, shard_faults
from stackcorpus.spark.session import spark_session
from stackcorpus.stages.export_settings import VerifySettings
from stackcorpus.stages.redaction import unredacted
from stackcorpus.storage import Place

# For each kind of manifest, the module that has its `collections` and its `check`.
_VERIFIERS = {
    "threads": "stackcorpus.quality.verification",
    "views": "stackcorpus.views.verification",
    "delivery": "stackcorpus.quality.delivery_verification",
}


def run_verify(settings: VerifySettings) -> None:
    root, manifest = Place(settings.dir), open_release(settings.dir)
    if manifest["kind"] not in _VERIFIERS:
        raise StackcorpusError(f"{root} holds {manifest['kind']!r}, which this stackcorpus cannot check.")
    check_folder(root, manifest)

    spark = spark_session(settings)
    verifier = import_module(_VERIFIERS[manifest["kind"]])
    with step("Reading every line"):
        faults = shard_faults(spark, root, manifest["shards"], verifier.collections(manifest))
    # A miscounted shard can still be read, and the promises may then name the thread that was changed.
    refuse(root, [fault for fault in faults if not fault.endswith(MISCOUNTED)])
    is_redacted = manifest.get("new", manifest).get("settings", {}).get("redact")  # A delivery has `new`.
    with step("Running the checks"):
        faults = [
            *verifier.check(spark, settings.dir, manifest, settings.expectations),
            *(unredacted(read_records(spark, settings.dir)) if is_redacted else ()),
            *faults,
            *manifest_faults(manifest),
        ]
    refuse(root, faults)
    records = sum(shard["lines"] for shard in manifest["shards"])
    print(
        f"{root} passes: {counted(len(listed_files(manifest)), 'file')} match the manifest, and "
        f"{counted(records, 'record')} in {counted(len(manifest['shards']), 'shard')} pass the checks."
    )
    if drafts_in(root):
        print(
            f"{UNFINISHED}/ is no part of it: a run that is still going, or was stopped, wrote that folder."
        )
    print(seal_line(root))
