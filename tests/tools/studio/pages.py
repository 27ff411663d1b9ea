"""What a person does on the studio's page, and reads from it."""

import pytest

expect = pytest.importorskip("playwright.sync_api").expect


def select(page, id):
    page.fill("#actors", id)
    page.keyboard.press("Enter")
    expect(page.locator("#summary .name")).to_have_text(id)


def row(page, id):
    return page.locator(f'#trees .row[data-id="{id}"]')


def value(page, key):
    return page.locator(f'#values tr:has(th:text-is("{key}")) .value')


def fact(page, name):
    return page.locator(f'[data-fact="{name}"]')


def time_shown(page):
    return float(page.text_content("#time").removesuffix(" s"))


def expect_time(page, time):
    expect(page.locator("#time")).to_have_text(f"{time:.2f} s")


def expect_status(page, words):
    expect(page.locator("#status")).to_have_text(words)


def answer(page, **fields):
    """Fill in the open dialog, and submit it."""
    for name, text in fields.items():
        control = page.locator(f"dialog [name={name}]")
        is_choice = control.evaluate("control => control.matches('select')")
        (control.select_option if is_choice else control.fill)(text)
    page.click("dialog .primary")


def complete(page, opener, **fields):
    page.get_by_role("button", name=opener, exact=True).click()
    answer(page, **fields)
    expect(page.locator("dialog")).to_have_count(0)


def watch(page, *expressions):
    page.click("[data-tab=Watch]")
    for expression in expressions:
        page.fill("[name=watch]", expression)
        page.keyboard.press("Enter")
    page.locator("[name=watch]").blur()
    return page.locator(".watch td:nth-child(2)")
