"""A browser tab with the page open in it, and the things that a user does there."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

# A <details> of the page builds its body in its toggle event, so this waits for each of those.
OPEN_DETAILS = """(elements) => Promise.all(elements.map((details) => new Promise((resolve) => {
  details.addEventListener("toggle", () => resolve(), { once: true });
  details.open = true;
})))"""
LOAD_TIMEOUT_MS = 60_000


class Tab:
    """Each tab has a browser context of its own, so the server sees it as a separate visitor."""

    def __init__(self, browser, url, width=1440, height=900, dark=False, **context_options):
        if browser.browser_type.name == "chromium":
            context_options["color_scheme"] = "dark" if dark else "light"
            context_options["permissions"] = ["clipboard-read", "clipboard-write"]
        elif dark:
            pytest.skip("Playwright cannot set the colour scheme of an unpatched Firefox.")
        context = browser.new_context(viewport={"width": width, "height": height}, **context_options)
        self.page = context.new_page()
        self.problems = []  # errors in the page's scripts, and requests to other hosts
        self.page.on("pageerror", lambda error: self.problems.append(error.stack))
        self.page.on("request", self.record_outside_request)

        self.chat = self.page.locator(".gl-left")
        self.answer = self.chat.locator(".gl-answer .gl-prose").last
        self.alert = self.chat.get_by_role("alert")
        self.question = self.page.get_by_placeholder("Ask a question")
        self.chips = self.page.locator(".gl-chips > li")
        self.trace = self.page.locator(".gl-panel")
        self.source = self.page.get_by_role("region", name="Source")
        self.sidebar = self.page.locator(".gl-sidebar")
        self.dialog = self.page.get_by_role("dialog")
        self.drawer = self.page.locator("#gl-settings")
        self.model = self.page.locator(".gl-model")

        self.page.goto(url)
        self.chat.locator(".gl-scroll").wait_for(state="attached", timeout=LOAD_TIMEOUT_MS)

    def record_outside_request(self, request):
        if request.url.startswith("http") and not request.url.startswith("http://127.0.0.1:"):
            self.problems.append(f"The page asked for {request.url}")

    def button(self, label, within=None):
        return (within or self.page).get_by_role("button", name=label, exact=True)

    def click(self, label, within=None):
        self.button(label, within).click()

    def send(self, question):
        self.question.fill(question)
        self.question.press("Enter")

    def ask(self, question):
        """Send a question, and wait for its run to end."""
        finished_runs = self.cards("ending").count()
        self.send(question)
        expect(self.cards("ending")).not_to_have_count(finished_runs)
        self.wait_until("idle")

    def wait_until(self, state):
        """Wait for the page to be "empty", "opening", "running", "idle" or "shared"."""
        expect(self.page.locator("body")).to_have_attribute("data-state", state)

    def cards(self, kind):
        return self.trace.locator(f".gl-card.{kind}")

    def expand(self, closed_details):
        """Open all the closed cards or JSON branches that a locator finds."""
        closed_details.evaluate_all(OPEN_DETAILS)

    def settings(self, **changes):
        """Open Settings, make these changes, and close it.

        System_prompt="Be brief." sets the field labelled "System prompt", plot=False switches off the tool
        `plot`, and gate_plot=True makes that tool ask before it runs.
        """
        self.click("Settings")
        for name, value in changes.items():
            is_label = name[0].isupper()
            label = name.replace("_", " ") if is_label else name
            if isinstance(value, bool):
                self.set_checkbox(label, value)
            else:
                self.set_field(label, value)
        self.click("Done")

    def set_checkbox(self, label, is_checked):
        # A tool has two checkboxes: the first under "Tools", and the last under "Ask before running".
        checkboxes = self.drawer.get_by_role("checkbox", name=label.removeprefix("gate_"))
        checkbox = checkboxes.last if label.startswith("gate_") else checkboxes.first
        checkbox.set_checked(is_checked)

    def set_field(self, label, value):
        is_dropdown_option = label == "Thinking" or value == "Automatic"
        if is_dropdown_option:
            self.drawer.get_by_label(label, exact=True).click()
            self.page.get_by_role("option", name=value).click()
            return
        self.drawer.get_by_label(label).first.fill(value)
        self.page.keyboard.press("Enter" if label == "Model" else "End")

    def download(self, label, within=None):
        """Click a button, and return the path of the file that it downloads."""
        return self.download_from(self.button(label, within))

    def download_from(self, button):
        with self.page.expect_download() as started:
            button.click()
        return Path(started.value.path())

    def upload(self, label, name, data):
        """Pick a file with this name and content in the file input that has this label."""
        file = {"name": name, "mimeType": "text/plain", "buffer": data}
        self.page.get_by_label(label).set_input_files(file)

    def clipboard_text(self):
        return self.page.evaluate("navigator.clipboard.readText()")


def skip_or_fail_in_ci(reason):
    """Skip a test whose program is missing. CI installs them all, so there it is a failure."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)
