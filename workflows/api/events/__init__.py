"""The Python API of an events data set."""

from tremorlens.workflows.api.events.classifying import EventClassifying
from tremorlens.workflows.api.events.deciding import EventDeciding
from tremorlens.workflows.api.events.measuring import EventMeasuring
from tremorlens.workflows.api.events.opinions import EventOpinions
from tremorlens.workflows.api.events.ranking import EventRanking


class Events(EventRanking, EventMeasuring, EventDeciding, EventOpinions, EventClassifying):
    """A catalogue of labelled events, and the decisions made on it.

    Examples
    --------
    >>> events = demo.events()
    >>> suspect = events.queue(1).iloc[0]
    >>> events.decide(suspect.event_id, suspect.suggested, reviewer="me", note="clear onset")
    >>> int(events.outcomes().changed.sum())
    1
    >>> events.undo("me")
    True
    """
