"""The row of page numbers under a listing, or above and below a thread's answers."""

from selectolax.lexbor import LexborNode

from stackcorpus.pages.values import exact_count, text

_CURRENT = ".is-selected, .current"
_NUMBERS = ".s-pagination--item, .page-numbers"
_NEXT = "a[rel=next]"


def current_page(pager: LexborNode | None) -> int | None:
    return exact_count(text(pager.css_first(_CURRENT))) if pager else None


def last_page(pager: LexborNode | None, current: int) -> int:
    if pager is None:
        return current
    numbers = [exact_count(text(item)) or 1 for item in pager.css(_NUMBERS)]
    return max([current + 1 if pager.css_first(_NEXT) else current, *numbers])
