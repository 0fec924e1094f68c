from pytest import approx

from irisd.files import bursts
from irisd.files.bursts import Burst, Change, Gathering, Kind


def gathered(*changes, **options):
    gathering = Gathering(**options)
    for now, *change in changes:
        gathering.add(Change(*change), now)
    return gathering


def test_one_save_is_due_almost_at_once():
    gathering = gathered((1, "a", Kind.WRITING), (1.5, "a", Kind.CLOSED))
    assert gathering.due_at(0) == approx(1.5 + bursts.QUIET)
    assert gathering.take() == Burst(("a",), 1, 1.5)
    assert gathering.due_at(0) is None


def test_an_open_file_is_waited_for_but_not_for_ever():
    gathering = gathered((1, "a", Kind.WRITING), (1.1, "a", Kind.SAVED), (2, "a", Kind.WRITING))
    assert gathering.due_at(0) == 1 + bursts.LONGEST_WRITE


def test_a_file_kept_open_comes_now_and_then_and_holds_up_no_save():
    gathering = gathered((1, "log", Kind.WRITING))
    gathering.take()
    gathering.add(Change("log", Kind.WRITING), 5)
    assert gathering.due_at(0) == 5 + bursts.LONGEST_WRITE
    gathering.add(Change("a", Kind.SAVED), 5.5)
    gathering.add(Change("log", Kind.WRITING), 5.52)
    assert gathering.due_at(0) < 5.55


def test_a_deletion_waits_for_the_other_half_of_a_save():
    gathering = gathered((1, "a", Kind.DELETED))
    assert gathering.due_at(0) == approx(1 + bursts.QUIET_WHEN_UNSURE)
    gathering.add(Change("a", Kind.SAVED, is_new=True), 1.01)
    assert gathering.due_at(0) == approx(1.01 + bursts.QUIET)
    gathering.add(Change("a", Kind.DELETED), 1.02)
    assert gathering.take().files == ("a",)


def test_a_file_that_came_and_went_leaves_nothing():
    assert not gathered((1, "t", Kind.WRITING, True), (1, "t", Kind.DELETED))
    assert not gathered((1, "a", Kind.CLOSED))


def test_a_thousand_files_with_pauses_are_never_due_midway():
    gathering, now = Gathering(), 0.0
    for number in range(1000):
        gathering.add(Change(str(number), Kind.SAVED), now)
        now += 0.2 if number % 100 == 99 else 0.005
        assert gathering.due_at(0) > now
    assert gathering.due_at(0) < now + 0.5


def test_endless_saves_still_come_due():
    same = gathered(*((step / 200, "a", Kind.SAVED) for step in range(1000)))
    assert same.due_at(0) == bursts.LONGEST_WITHOUT_A_NEW_FILE
    new = gathered(*((step / 10, str(step), Kind.SAVED) for step in range(1000)))
    assert new.due_at(0) == bursts.LONGEST_BURST


def test_an_old_burst_still_waits_for_a_fresh_write():
    gathering = gathered((1, "a", Kind.SAVED), (100, "a", Kind.WRITING))
    assert gathering.due_at(100) == 100 + bursts.LONGEST_WRITE


def test_debounce_and_git_lengthen_the_quiet():
    assert gathered((1, "a", Kind.SAVED), debounce=60).due_at(0) == 61
    due_at = gathered((1, "a", Kind.SAVED)).due_at(0, git_is_busy=True)
    assert due_at == 1 + bursts.QUIET_WHILE_GIT_WORKS
