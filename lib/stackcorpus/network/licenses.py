"""The licences under which the network has published contributions."""

# Each licence, and the UTC time from which new revisions took it. Newest first.
ERAS = (
    ("CC BY-SA 4.0", "2018-05-02T00:00:00Z"),
    ("CC BY-SA 3.0", "2011-04-08T00:00:00Z"),
    ("CC BY-SA 2.5", "0001-01-01T00:00:00Z"),
)
LICENSES = tuple(name for name, _ in reversed(ERAS))
TRAINING_CONDITION = (
    "Since July 2024, whoever downloads a dump from Stack Exchange confirms that it is for their own use, "
    "and for projects that do not train a large language model."
)


def license_url(name: str) -> str:
    return f"https://creativecommons.org/licenses/by-sa/{name.removeprefix('CC BY-SA ')}/"
