"""Times as people and recorders write them."""

from datetime import UTC, datetime

from uavlit.errors import UserError

_UNIX_YEARS = range(2000, 2200)


def from_unix(seconds: float) -> datetime | None:
    """None for a count that is no date: many receivers count from when they were switched on."""
    is_date = 1970 + int(seconds / (365.25 * 86400)) in _UNIX_YEARS
    return datetime.fromtimestamp(seconds, UTC) if is_date else None


def parse_utc(text: str) -> datetime:
    """An ISO 8601 time, in UTC. One without a zone is taken to be in UTC."""
    try:
        time = datetime.fromisoformat(text.strip())
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise UserError(f"{text[:40]!r} is not a time such as 2026-05-01T12:00:00.25Z") from None
