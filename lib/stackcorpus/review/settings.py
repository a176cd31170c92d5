"""The options of `sample`."""

from pydantic import Field

from stackcorpus.crawl.settings import ConsentSettings
from stackcorpus.stages.settings import BuildSettings


class SampleSettings(BuildSettings, ConsentSettings):
    # The picked threads pass through the driver, and all of them go into one HTML file.
    threads: int = Field(50, ge=1, le=1000, description="how many threads to pick, up to 1,000")
    seed: int = Field(0, ge=-(2**63), lt=2**63, description="the same seed picks the same threads")
    max_answers: int | None = Field(None, ge=0, lt=2**31, description="keep only a thread's first answers")
    max_comments: int | None = Field(None, ge=0, lt=2**31, description="keep only a post's first comments")
    against_api: bool = Field(
        False, description="compare each post with the Stack Exchange API; needs --consent"
    )
