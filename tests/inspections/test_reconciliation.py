import pytest

from tests.support.scene import VILLAGE, Scene

LATER = "12-31 12:00"


def term_codes(scene):
    return [code for code in scene.codes(LATER) if code.startswith("work_")]


def permit(scene, **body):
    return scene.add("permit", "01-01 08:00", VILLAGE, number="P-1", **body)


def test_work_with_no_permit_is_one_discrepancy_with_its_records():
    scene = Scene()
    scene.inspect("06-05 08:00", work_active=True)
    scene.inspect("06-06 08:00")
    (found,) = scene.evaluate(LATER).discrepancies
    assert (found.code, found.citation, len(found.records)) == ("no_permit", "§ 590-48A", 2)


def test_a_site_with_no_work_needs_no_permit():
    assert Scene(started=None).codes(LATER) == []


@pytest.mark.parametrize(
    ("rulebook", "dates", "codes"),
    [
        ("rothschild", {}, []),
        ("rothschild", {"issued_on": "2026-06-01"}, []),
        ("rothschild", {"issued_on": "2026-06-02"}, ["work_before_issue"]),
        ("rothschild", {"expires_on": "2026-06-01"}, []),
        ("rothschild", {"expires_on": "2026-05-31"}, ["work_after_expiry"]),
        ("rothschild", {"issued_on": "2025-12-03"}, []),
        ("rothschild", {"issued_on": "2025-12-02"}, ["work_after_expiry"]),
        ("rothschild", {"issued_on": "2025-01-02", "building_permit_ends_on": "2026-06-01"}, []),
        ("orfordville", {"issued_on": "2025-06-01"}, []),
        ("orfordville", {"issued_on": "2025-05-31"}, ["work_after_expiry"]),
        ("orfordville", {"issued_on": "2024-02-29"}, ["work_after_expiry"]),
    ],
)
def test_work_must_fall_within_the_permits_term(rulebook, dates, codes):
    scene = Scene(rulebook, started="06-01 23:30")
    permit(scene, **dates)
    assert term_codes(scene) == codes


def test_any_of_a_sites_permits_covers_the_work_but_a_gap_between_them_does_not():
    scene = Scene()
    permit(scene, issued_on="2026-05-01", expires_on="2026-06-30")
    permit(scene, issued_on="2026-07-10", expires_on="2026-09-30")
    scene.inspect("07-10 08:00", work_active=True)
    assert term_codes(scene) == []
    scene.event("work_resumed", "07-09 08:00")
    assert term_codes(scene) == ["work_after_expiry"]


@pytest.mark.parametrize(
    ("rulebook", "basis"), [("orfordville", "ordinance"), ("rothschild", "policy")]
)
def test_flushing_is_against_orfordvilles_text_and_only_rothschilds_policy(rulebook, basis):
    scene = Scene(rulebook, started=None)
    scene.add("cleanup", "06-02 08:00", method="flushed")
    assert [each.basis for each in scene.evaluate(LATER).discrepancies] == [basis]
