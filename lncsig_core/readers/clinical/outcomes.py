"""Finding the outcomes among clinical columns, and bringing their times to days."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np
from attrs import frozen

from lncsig_core.data.arrays import Bools, Floats
from lncsig_core.data.cohort import Outcome
from lncsig_core.errors import InputError, at, some
from lncsig_core.readers.clinical import vocabulary
from lncsig_core.readers.clinical.status import read_status
from lncsig_core.readers.clinical.table import Clinical, Column
from lncsig_core.readers.clinical.times import read_days
from lncsig_core.readers.clinical.vocabulary import bare, meaning, unit_in
from lncsig_core.readers.sources import ClinicalSource, Endpoint
from lncsig_core.readers.tables.cells import key


@frozen(eq=False)
class FollowUp:
    """Each sample's time in days and status, with gaps, and the columns that gave them."""

    time: Floats
    status: Floats
    columns: tuple[str, ...]
    reading: str

    @property
    def usable(self) -> Bools:
        return np.asarray((self.time > 0) & ~np.isnan(self.status))

    def fault(self, sample: int) -> str:
        if np.isnan(self.status[sample]):
            return "no status"
        if np.isnan(self.time[sample]):
            return "an event without a time" if self.status[sample] else "no follow-up time"
        return "the follow-up time is not positive"

    def outcome(self) -> Outcome:
        return Outcome(np.where(self.usable, self.time, np.nan), self.usable & (self.status == 1))


def _candidates(clinical: Clinical, endpoint: str) -> tuple[list[Column], list[Column]]:
    """An endpoint's time and status columns, the preferred first."""
    parts: dict[str, list[Column]] = {"time": [], "event": [], "either": []}
    for column in clinical.columns:
        if (found := meaning(column.name)) and found.endpoint == endpoint and column.levels:
            parts[found.part].append(column)
    times, events = parts["time"], parts["event"]
    # `OS` is the status in TCGA's tables and the time in CGGA's.
    for column in parts["either"]:
        (times if len(column.levels) > 3 else events).append(column)
    times.sort(key=lambda c: (bare(c.name) not in ("time", "futime"), unit_in(c.name) != "days"))
    if not endpoint:
        events.sort(key=lambda column: vocabulary.EVENTS.index(bare(column.name)))
    return times, events


def _read(
    clinical: Clinical, time: Column, event: Column, given: ClinicalSource | Endpoint | None
) -> FollowUp:
    if time is event:
        raise InputError(f"{time.place} cannot be both the time and the status")
    for column in (time, event):
        clinical.find(column.name)  # refuses a name that two columns share
    status = read_status(event, given.event_values if given else (), bool(given and given.event))
    days, how = read_days(clinical, time, given.unit if given else None)
    return FollowUp(days, status, (time.name, event.name), f"{how}, status from '{event.name}'")


def _refuse_rivals(column: Column, rivals: Iterable[Column], setting: str) -> None:
    """Refuse to prefer a vague name to another that tells a different story."""

    def values(of: Column) -> Floats:
        return of.numbers() if setting == "time" else read_status(of, (), named=False)

    for rival in rivals:
        try:
            pairs = np.stack([values(column), values(rival)])
        except InputError:
            continue
        pairs = pairs[:, ~np.isnan(pairs).any(axis=0)]
        # Not equality, as the two may differ in unit and rounding.
        if pairs.size and np.ptp(pairs, axis=1).all() and np.corrcoef(pairs).min() < 0.99:
            raise InputError(
                f"{column.file}: the columns '{column.name}' and '{rival.name}' disagree, and "
                f"either could be the {setting}. Name the outcome with `time:` and `event:`."
            )


def _from_dates(clinical: Clinical, event: Column, source: ClinicalSource) -> FollowUp:
    """GDC's way: the days to death, or else to the latest contact."""
    status = read_status(event, source.event_values, bool(source.event))
    deaths = clinical.known(vocabulary.DAYS_TO_DEATH)
    contacts = clinical.known(vocabulary.DAYS_TO_CONTACT)
    gaps = np.full(len(status), np.nan)
    death, contact = (
        np.fmax.reduce([gaps, *(column.numbers() for column in columns)])
        for columns in (deaths, contacts)
    )
    living = status == 0
    if (lost := int(np.isnan(contact[living]).sum())) > living.sum() / 2:
        raise InputError(
            f"{event.file}: {lost} of {living.sum()} living patients have no follow-up time, and "
            "leaving them out would bias survival. GDC keeps these times in follow_up.tsv: "
            "put that file beside clinical.tsv, or name it under `join:`."
        )
    names = tuple(column.name for column in deaths + contacts)
    reading = f"time in days to death, else the latest contact ({some(names)}), "
    reading += f"status from '{event.name}'"
    return FollowUp(np.where(living, contact, death), status, (*names, event.name), reading)


def _named_pairs(clinical: Clinical) -> dict[str, tuple[Column, Column]]:
    names = {found.endpoint for found in map(meaning, clinical.names) if found} - {""}
    found = {name: _candidates(clinical, name) for name in sorted(names)}
    return {
        name: (times[0], events[0]) for name, (times, events) in found.items() if times and events
    }


def read_outcome(clinical: Clinical, source: ClinicalSource) -> FollowUp:
    """The outcome that the spec names, or else overall survival."""
    time = clinical.need(source.time) if source.time else None
    event = clinical.need(source.event) if source.event else None
    if time and event:
        return _read(clinical, time, event, source)
    if chosen := time or event:
        found = meaning(chosen.name)
        if found and found.endpoint not in ("", "os"):
            times, events = _candidates(clinical, found.endpoint)
            if (time or times) and (event or events):
                return _read(clinical, time or times[0], event or events[0], source)
        if not (found and found.endpoint in ("", "os")) and chosen is time:
            # Pairing, say, a time to relapse with the vital status would be silently wrong.
            if not (event := clinical.find("event")):
                raise InputError(f"{chosen.place}: name its status column with `event:`")
        elif not (found and found.endpoint in ("", "os")) and not (time := clinical.find("time")):
            raise InputError(f"{chosen.place}: name its time column with `time:`")

    times, events = _candidates(clinical, "")
    os_times, os_events = _candidates(clinical, "os")
    plain = times and events and key(times[0].name) in ("time", "futime")
    dated = clinical.known(vocabulary.DAYS_TO_DEATH)
    if plain and not chosen and key(events[0].name) not in ("event", "fustat"):
        _refuse_rivals(times[0], os_times + dated, "time")
        _refuse_rivals(events[0], os_events + events[1:], "event")
    if plain and chosen not in os_times + os_events:
        os_times, os_events = [], []
    elif not (os_times and os_events) and events and not os_times:
        os_events = []
    event = event or next(iter(os_events + events), None)
    if event and dated and not (time or os_times or plain):
        return _from_dates(clinical, event, source)
    if not (time or os_times or plain) and len(times) > 1:
        raise InputError(
            f"{times[0].file}: the time could be any of {some(c.name for c in times)}. Set `time:`."
        )
    time = time or next(iter(os_times + times), None)
    if time and event:
        return _read(clinical, time, event, source)
    if not chosen and len(pairs := _named_pairs(clinical)) == 1:
        return _read(clinical, *pairs.popitem()[1], source)
    absent = [name for name, column in (("time", time), ("event", event)) if column is None]
    raise InputError(
        f"{clinical.columns[0].file}: no {' or '.join(absent)} column was recognised among "
        f"{some(clinical.names, 25)}. Name it with {' and '.join(f'`{n}:`' for n in absent)}."
    )


def read_endpoints(
    clinical: Clinical, source: ClinicalSource, main: FollowUp
) -> dict[str, FollowUp]:
    """The spec's further endpoints, and any others that can be read without settings."""
    endpoints = {}
    for name, given in source.endpoints.items():
        with at(given.where):
            time, event = clinical.need(given.time), clinical.need(given.event)
            endpoints[name] = _read(clinical, time, event, given)
    used = {column for found in (main, *endpoints.values()) for column in found.columns}
    for name, (time, event) in _named_pairs(clinical).items():
        if name not in endpoints and time.name not in used:
            with suppress(InputError):
                endpoints[name] = _read(clinical, time, event, None)
    return endpoints
