"""The beginnings and ends of contacts, from one result to the next."""

from collections.abc import Container
from dataclasses import dataclass

from contact_perception.result import Contact, Event, Person, Reason

PROBATION = 0.25  # seconds that a person must be known, so that a passing false one makes no event


@dataclass
class _Open:
    since: float
    contact: Contact  # as last seen


class EventLog:
    """Every begin gets exactly one end, at the latest from `interrupt`."""

    def __init__(self) -> None:
        self._open: dict[tuple[int, str], _Open] = {}
        self._met: dict[int, float] = {}
        self._time = 0.0

    def update(self, people: list[Person], tracked: Container[int], time: float) -> list[Event]:
        """`tracked` has the ids of the `people`, and of those who are only briefly unseen."""
        self._time = time
        self._met = {number: met for number, met in self._met.items() if number in tracked}
        events = [
            self._end(key, "person_left") for key in list(self._open) if key[0] not in tracked
        ]
        for person in people:
            if time - self._met.setdefault(person.id, time) >= PROBATION:
                events += self._changes(person)
        return events

    def interrupt(self) -> list[Event]:
        self._met = {}
        return [self._end(key, "interrupted") for key in list(self._open)]

    def _changes(self, person: Person) -> list[Event]:
        events, now = [], {(person.id, contact.part): contact for contact in person.contacts}
        for key in [key for key in self._open if key[0] == person.id]:
            if key not in now or now[key].object != self._open[key].contact.object:
                events.append(
                    self._end(key, "out_of_view" if key[1] in person.unknown else "observed")
                )
        for key, contact in now.items():
            if key not in self._open:
                events.append(Event("begin", "observed", person.id, contact, self._time, 0.0))
            self._open.setdefault(key, _Open(self._time, contact)).contact = contact
        return events

    def _end(self, key: tuple[int, str], reason: Reason) -> Event:
        held = self._open.pop(key)
        return Event("end", reason, key[0], held.contact, self._time, self._time - held.since)
