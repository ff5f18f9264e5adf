import pytest

pytestmark = pytest.mark.browser


def test_a_link_signs_in_through_the_real_function_over_plain_loopback(browser, served, new_link, seeds):
    seeds.memories("川沿いを歩いた")
    with browser.new_context(locale="en-GB") as context:
        page = context.new_page()
        page.goto(f"{served}/web/enter#{new_link('local:me')}")
        page.get_by_role("button").first.click()
        page.get_by_text("川沿いを歩いた").first.wait_for()
        assert [(it["secure"], it["httpOnly"]) for it in context.cookies()] == [(True, True)]
