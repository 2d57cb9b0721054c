"""The incremental solver, and interrupts."""

import itertools
import signal
import threading

import pytest
import reductio


def test_assumptions_give_a_model_or_a_core():
    solver = reductio.SatSolver()
    solver.add_exactly(range(1, 11), 3)
    assert solver.solve([1, 2])
    assert len([literal for literal in solver.model if literal > 0]) == 3
    assert not solver.solve([-9, 1, 2, 3, 4])
    assert (solver.model, set(solver.core) - {-9}) == (None, {1, 2, 3, 4})
    with pytest.raises(reductio.UsageError):
        solver.add_clause([1, 0])


def interrupt_soon():
    """Raise SIGINT from another Python thread, which can only run if the search has released the GIL."""
    threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()


def test_ctrl_c_interrupts_a_search():
    interrupt_soon()
    with pytest.raises(KeyboardInterrupt):
        reductio.count(reductio.Queens(24))


def test_solver_is_usable_after_ctrl_c():
    solver, hole_count = reductio.SatSolver(), 20
    selector = solver.new_variable()
    pigeons = [[solver.new_variable() for _ in range(hole_count)] for _ in range(hole_count + 1)]
    for holes in pigeons:
        solver.add_clause([-selector, *holes])
    for first, second in itertools.combinations(pigeons, 2):
        for pair in zip(first, second, strict=True):
            solver.add_at_most(pair, 1)
    interrupt_soon()
    with pytest.raises(KeyboardInterrupt):
        solver.solve([selector])
    assert solver.solve([-selector])
