"""A report as one HTML file that needs no network, and whose policy allows it none."""

from base64 import b64encode
from collections.abc import Callable, Mapping
from hashlib import sha256
from typing import Any

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from stackcorpus.network.licenses import LICENSES, license_url
from stackcorpus.progress import counted
from stackcorpus.quality.overview import losses_in
from stackcorpus.quality.reasons import meaning_of
from stackcorpus.quality.survey import POST_KINDS


def html_page(package: str, name: str, context: Mapping[str, Any], **filters: Callable[..., Any]) -> bytes:
    """The template is in `package`'s `templates` folder, and extends this package's `page.html`."""
    templates = Environment(
        loader=ChoiceLoader([PackageLoader(package), PackageLoader(__package__)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    templates.globals.update(LICENSES=LICENSES, POST_KINDS=POST_KINDS)
    templates.filters.update(
        filters,
        number="{:,}".format,
        counted=counted,
        license_url=license_url,
        losses=losses_in,
        meaning=meaning_of,
        with_code=_with_code,
        policy_hash=lambda text: f"sha256-{b64encode(sha256(text.encode()).digest()).decode()}",
    )
    return templates.get_template(name).render(context).encode()


def _with_code(text: str) -> Markup:
    """Our messages put names between backticks."""
    parts = text.split("`")
    return Markup().join(Markup("<code>%s</code>") % part if n % 2 else part for n, part in enumerate(parts))
