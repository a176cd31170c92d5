"""The lake remembers how its posts are converted, so that leaving an option out changes nothing."""

from hashlib import sha256

from stackcorpus.errors import UsageError
from stackcorpus.lake import Lake
from stackcorpus.progress import say
from stackcorpus.stages.settings import ConversionSettings
from stackcorpus.tables import CONVERSION, POSTS

_NAMES = set(ConversionSettings.model_fields)


def conversion_settings(lake: Lake) -> ConversionSettings:
    """What the lake's posts are, or will next be, converted with."""
    rows = lake.all_rows(CONVERSION)
    return ConversionSettings.model_validate_json(rows[0]["settings"]) if rows else ConversionSettings()


def chosen_settings(lake: Lake, given: ConversionSettings) -> ConversionSettings:
    """The lake's settings, changed only by those that the user has given."""
    return conversion_settings(lake).model_copy(
        update=given.model_dump(include=given.model_fields_set & _NAMES)
    )


def remember(lake: Lake, given: ConversionSettings) -> ConversionSettings:
    before, chosen = conversion_settings(lake), chosen_settings(lake, given)
    is_unknown = not lake.all_rows(CONVERSION) and _has_unrecorded_settings(lake)
    if is_unknown and "math_sites" not in given.model_fields_set:
        raise UsageError(
            "An earlier stackcorpus converted this lake with settings that it did not record. Give the same "
            "--math-sites once more, or `--math-sites none`. The lake remembers them from then on."
        )
    if is_unknown or chosen != before:
        lake.overwrite(CONVERSION, CONVERSION.of([{"settings": chosen.model_dump_json()}]))
        say(f"The lake is converted with these settings from now on: {chosen.model_dump_json()}")
    return chosen


def settings_digest(settings: ConversionSettings) -> str:
    """The end of a post's `converter_version`. Lakes of format 1 have nothing else of their settings."""
    values = sorted(settings.math_sites), settings.fidelity_sample, settings.fidelity_seed
    return sha256(repr(values).encode()).hexdigest()[:12]


def _has_unrecorded_settings(lake: Lake) -> bool:
    if not lake.is_of_an_older_format(POSTS):
        return False
    posts = lake.read(POSTS)
    return not posts.where(~posts.converter_version.endswith(settings_digest(ConversionSettings()))).isEmpty()
