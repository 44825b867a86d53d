"""Chooses between the explicit and the implicit method, by which gets further for its cost."""

from .work import Work

SUSPECT = 1.5  # a step this many times the fastest time constant is held back by stiffness
WINDOW = 10  # steps over which the pace is measured
FIRST_PATIENCE = 4.0


def consider_switching(work: Work) -> None:
    """After each accepted step."""
    work.window_steps += 1
    if work.implicit:
        if work.step * work.fastest < 1.0 and work.window_steps > 2:
            switch(work, False)
        elif work.window_steps >= WINDOW:
            judge_implicit(work)
    elif len(work.slopes) > 0:
        if work.stiffness > SUSPECT:
            work.suspicion += 1.0
        else:
            work.suspicion = max(work.suspicion - 0.5, 0.0)
        if work.suspicion == 0.0:
            open_window(work)
        elif work.suspicion >= FIRST_PATIENCE + work.patience:
            work.explicit_pace = pace(work)
            switch(work, True)


def judge_implicit(work: Work) -> None:
    if pace(work) > work.explicit_pace:
        work.patience *= 0.5
    elif work.step < 3.0 * work.window_step:
        work.patience = 2.0 * work.patience + WINDOW  # so failed trials cost ever less
        switch(work, False)
    open_window(work)


def pace(work: Work) -> float:
    return (work.time - work.window_time) / (work.cost - work.window_cost + 1.0)


def open_window(work: Work) -> None:
    work.window_steps = 0
    work.window_time = work.time
    work.window_cost = work.cost
    work.window_step = work.step


def switch(work: Work, implicit: bool) -> None:
    if not implicit:
        work.step = min(work.step, 3.0 / (work.fastest + 1e-300))
    work.implicit = implicit
    work.suspicion = 0.0
    work.slopes_age = -1
    work.last_step = 0.0
    open_window(work)
