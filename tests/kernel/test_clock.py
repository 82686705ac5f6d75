"""The wall clock can step; schedules and counters must not notice."""

import pytest

from harness.waiting import eventually


@pytest.mark.parametrize("step", [-86400, 86400])
def test_a_step_of_the_clock_changes_neither_polling_nor_values(guest, start, step):
    rxe = guest.add_rxe()
    exporter = start(config={"collectors": {"hw_counters": {"interval": "500ms"}}})
    exporter.scrape()
    guest.run(f"date --set '{step} seconds'")
    try:
        before = rxe.queries()
        eventually(lambda: rxe.queries() != before)
        rxe.add("send_err", 5)
        assert exporter.fresh("hw_counters").value("rdma_send_err_total") == 5
        assert exporter.log_lines("hung") == []
    finally:
        guest.run(f"date --set '{-step} seconds'")
