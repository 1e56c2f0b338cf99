"""Cron lines and time zones."""

import difflib
import zoneinfo
from dataclasses import dataclass
from datetime import UTC, datetime

import tzlocal
from cronsim import CronSim, CronSimError

from ...config.errors import InputError

_ALIASES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_FORM = 'Give minute, hour, day, month and weekday, in quotes, as in "0 2 * * *".'


@dataclass(frozen=True)
class Timing:
    cron: str
    timezone: str

    def next_time(self) -> datetime | None:
        """None for a line that was changed in the UI to one that only Prefect reads."""
        try:
            return next(CronSim(self.cron, datetime.now(zoneinfo.ZoneInfo(self.timezone))), None)
        except CronSimError:
            return None


def parse_cron(given: str) -> str:
    fields = _ALIASES.get(given.strip().lower(), given).split()
    if len(fields) != 5:
        raise InputError(f"The cron line {given!r} does not have five fields. {_FORM}")
    try:
        next(CronSim(" ".join(fields), datetime.now(UTC)))
    except (CronSimError, StopIteration) as error:
        raise InputError(
            f"The cron line {given!r} is wrong: {str(error).lower() or 'it never fires'}. {_FORM}"
        ) from None
    return " ".join(fields)


def parse_zone(given: str) -> str:
    zones = {name.lower(): name for name in zoneinfo.available_timezones() if name not in ("localtime", "Factory")}
    if given.lower() in zones:
        return zones[given.lower()]
    by_city = {name.rpartition("/")[2]: zone for name, zone in sorted(zones.items())} | zones
    near = difflib.get_close_matches(given.lower().replace(" ", "_"), by_city, n=1, cutoff=0.8)
    hint = f"Did you mean {by_city[near[0]]!r}?" if near else "Give an IANA name, such as Europe/Berlin or UTC."
    raise InputError(f"There is no time zone called {given!r}. {hint}")


def own_zone() -> str:
    try:
        return parse_zone(tzlocal.get_localzone_name() or "UTC")
    except (LookupError, ValueError, InputError):
        raise InputError("This machine's time zone has no IANA name. Give one with --timezone.") from None
