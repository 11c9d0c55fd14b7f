"""Real Chromium, driven by Playwright. A folder's conftest.py imports the fixtures `browser` and `devices`."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

MISSING = "no Chromium on PATH: install it (Debian's package is chromium) to run the browser tests"
PHONE = {"width": 390, "height": 780}
PROJECTOR = {"width": 1280, "height": 720}
PATIENCE_MS = 30_000  # only ends a test that has failed

_NAMES = ("chromium", "chromium-browser", "google-chrome")
# The address bar's pop-ups double the cost of a page. The last such flag wins, so Playwright's own list is repeated.
_FEATURES_OFF = (
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,WebUIReloadButton,PreloadTopChromeWebUI,"
    "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,"
    "LensOverlay,MediaRouter,PaintHolding,ThirdPartyStoragePartitioning,AvoidCorsURLLoaderRestartOnRedirect,"
    "OptimizationHints,NetworkTimeServiceQuerying,AimEnabled,PreconnectToSearch"
)
_FLAGS = (
    f"--disable-features={_FEATURES_OFF}",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
)


def executable():
    return next(filter(None, map(shutil.which, _NAMES)), None)


@contextmanager
def chromium(*flags):
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        running = playwright.chromium.launch(executable_path=executable(), args=[*_FLAGS, *flags])
        try:
            yield running
        finally:
            running.close()


class Devices:
    """Pages that share no storage. `errors` collects their uncaught exceptions and broken security policies."""

    def __init__(self, browser):
        self._browser = browser
        self._contexts = []
        self.errors = []

    def new(self, url=None, size=PHONE, **options):
        context = self._browser.new_context(
            **{"viewport": size, "locale": "en-GB", "reduced_motion": "reduce"} | options
        )
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda error: self.errors.append(str(error.error)))
        context.on("console", self._note_violation)
        self._contexts.append(context)
        page = context.new_page()
        if url:
            page.goto(url)
        return page

    def _note_violation(self, message):
        if "Content Security Policy" in message.text:
            self.errors.append(message.text)

    def close(self):
        while self._contexts:
            self._contexts.pop().close()


@pytest.fixture(scope="module")
def browser():
    """One a module: while Playwright runs it holds this thread's event loop, which other tests need."""
    if executable() is None:
        pytest.skip(MISSING)
    with chromium() as running:
        yield running


@pytest.fixture
def devices(browser):
    """`devices.new(url)` opens a page. The test fails if any page had an error."""
    opened = Devices(browser)
    yield opened
    opened.close()
    assert opened.errors == []
