"""Cron lines and time zones. Lines are read by the code that fires them, so Prefect has to be loaded first."""

import asyncio
import difflib
import zoneinfo
from dataclasses import dataclass
from datetime import datetime

import tzlocal

from ...config.errors import InputError
from ...config.wording import listed

_ALIASES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_FIELDS = ("minute", "hour", "day of the month", "month", "weekday")
_FORM = 'Give minute, hour, day, month and weekday, in quotes, as in "0 2 * * *".'


@dataclass(frozen=True)
class Timing:
    cron: str
    timezone: str
    # Whether a day of the month or a weekday is enough, when the line has both. The UI can turn that off.
    day_or: bool = True

    def next_time(self) -> datetime | None:
        """None for a line that never fires."""
        from prefect.server.schemas.schedules import CronSchedule

        schedule = CronSchedule(cron=self.cron, timezone=self.timezone, day_or=self.day_or)
        try:
            return asyncio.run(schedule.get_dates(n=1))[0].astimezone(zoneinfo.ZoneInfo(self.timezone))
        except ValueError:
            return None


def parse_cron(given: str) -> str:
    fields = _ALIASES.get(given.strip().lower(), given).split()
    if len(fields) != len(_FIELDS):
        raise InputError(f"The cron line {given!r} does not have five fields. {_FORM}")
    line = " ".join(fields)
    if not _is_valid(line):
        # Prefect does not say which field it refuses, so each is tried alone.
        alone = (" ".join(field if at == place else "*" for at, field in enumerate(fields)) for place in range(5))
        wrong = [name for name, trial in zip(_FIELDS, alone, strict=True) if not _is_valid(trial)]
        raise InputError(f"The cron line {given!r} has a bad {listed(wrong) or 'combination of fields'}. {_FORM}")
    if Timing(line, "UTC").next_time() is None:
        raise InputError(f"The cron line {given!r} never fires. {_FORM}")
    return line


def _is_valid(line: str) -> bool:
    from prefect.server.schemas.schedules import CronSchedule

    try:
        CronSchedule(cron=line)
    except ValueError:
        return False
    return True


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
