"""Settings of the stages, of `build` and of `forget`."""

from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from stackcorpus.network.mathjax import parse_math_site
from stackcorpus.network.urls import target_of
from stackcorpus.settings import POSITIONAL, LakeSettings, Settings
from stackcorpus.stages.export_settings import ExportSettings


class Redo(Settings):
    full: bool = Field(False, description="redo everything, not only what is new or stale")


def _math_sites(entries: tuple[str, ...]) -> tuple[str, ...]:
    if entries == ("none",):
        return ()
    for entry in entries:
        parse_math_site(entry)
    return entries


class ConversionSettings(Settings):
    """The lake remembers these. One that is not given keeps its remembered value."""

    math_sites: Annotated[tuple[str, ...], AfterValidator(_math_sites)] = Field(
        (),
        description=r"further sites with MathJax, or none; HOST=escaped where formulas stand in \$...\$. "
        "The lake remembers them",
    )
    fidelity_sample: float = Field(
        0.01, ge=0, le=1, description="share of posts to render back and compare, and at least 1,000"
    )
    fidelity_seed: int = Field(0, description="seed of that sample")


class TransformSettings(Redo, ConversionSettings):
    pass


class ParseSettings(Redo, LakeSettings):
    pass


class ConvertSettings(TransformSettings, LakeSettings):
    pass


class LicenseSettings(LakeSettings):
    audit: bool = Field(False, description="test each rule against the posts that state a licence")


class BuildSettings(TransformSettings, ExportSettings):
    pass


def _forgettable(url: str) -> str:
    target = target_of(url)
    if target is None or target.kind == "comments":
        raise ValueError(f"{url!r} is not the address of a question, answer, comment or user")
    return url


class ForgetSettings(LakeSettings):
    urls: Annotated[tuple[Annotated[str, AfterValidator(_forgettable)], ...], POSITIONAL] = Field(
        (), description="addresses of questions, answers, comments or users"
    )
    posts: bool = Field(False, description="for a user, remove their posts as well as their name")
    allow_unknown: bool = Field(False, description="also record addresses that the lake has nothing of")
    undo: bool = Field(False, description="take back the requests for these addresses")
    list: bool = Field(False, description="show what is forgotten")

    @model_validator(mode="after")
    def _has_one_task(self) -> Self:
        if self.list == bool(self.urls):
            raise ValueError("give the addresses to forget, or --list alone")
        return self


class CleanSettings(LakeSettings):
    erase_forgotten: bool = Field(
        False, description="also remove what `forget` covers from every table and file, for good"
    )
