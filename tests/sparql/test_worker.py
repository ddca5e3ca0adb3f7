"""A worker between two requests."""

import signal

from scholargraph.sparql.messages import RESULTS, Reply, Request
from scholargraph.sparql.worker import _Worker


def test_no_alarm_is_left_set_when_the_graph_cannot_be_opened(tmp_path, monkeypatch):
    """It would kill the worker later, while it is idle or answering a query with no time limit."""
    alarms = []
    monkeypatch.setattr(signal, "alarm", alarms.append, raising=False)
    request = Request((str(tmp_path / "missing" / "graph"), "1"), "ASK {}", "tsv", "nt", timeout=1)
    reply = Reply.unpacked(_Worker().answer(tuple(request), print))
    assert reply.kind not in RESULTS
    assert alarms[0] > 1
    assert alarms[-1] == 0
