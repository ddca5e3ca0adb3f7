"""Fixtures and helpers for the tests that drive Chromium."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    """A test fails if a script does, if the policy blocks anything, or if another host is asked."""
    page, faults = browser.new_page(has_touch=True), []
    page.on("pageerror", faults.append)
    page.on("console", lambda said: "Content Security" in said.text and faults.append(said.text))
    page.on("request", lambda asked: asked.url.startswith("http://127.0.0.1:") or faults.append(asked.url))
    yield page
    page.close()
    assert faults == []


def panel(page, title):
    return page.locator("section.card", has=page.get_by_role("heading", name=title, exact=True))


def from_npm(package, file):
    """A file of a package in $NODE_MODULES."""
    path = Path(os.environ.get("NODE_MODULES", "node_modules"), package, file)
    if not path.is_file():
        pytest.skip(f"{package} is not installed: npm install it, and set NODE_MODULES")
    return path
