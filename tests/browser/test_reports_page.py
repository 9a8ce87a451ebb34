from tests.support.village import PASSWORD


def test_the_reports_page_downloads_a_log_for_the_chosen_dates(page, live, site, accessible):
    live.browser(live.supervisor)
    page.goto(f"{live.address}/reports")
    page.get_by_label("E-mail").fill("supervisor@example.org")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_label("From", exact=True).fill("2026-05-01")
    accessible(page)
    with page.expect_download() as log:
        page.get_by_role("button", name="PDF: Test Site").click()
    assert "from=2026-05-01" in log.value.url
    assert log.value.suggested_filename == "erosion-control-log-test-site.pdf"
    assert log.value.path().read_bytes().startswith(b"%PDF")
    with page.expect_download() as summary:
        page.get_by_role("button", name="Excel: programme summary").click()
    assert summary.value.suggested_filename.endswith(".xlsx")
