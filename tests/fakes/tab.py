"""A person at the page, in Chromium."""

from pathlib import Path

from playwright.sync_api import expect


class Tab:
    def __init__(self, browser, url, width=1440, height=900, dark=False, **options):
        context = browser.new_context(
            viewport={"width": width, "height": height},
            color_scheme="dark" if dark else "light",
            permissions=["clipboard-read", "clipboard-write"],
            **options,
        )
        self.page, self.problems = context.new_page(), []
        self.page.on("pageerror", lambda error: self.problems.append(error.stack))
        self.page.on("request", self.note_request)
        self.chat, self.trace = self.page.locator(".gl-left"), self.page.locator(".gl-panel")
        self.sidebar, self.dialog = self.page.locator(".gl-sidebar"), self.page.get_by_role("dialog")
        self.question = self.page.get_by_placeholder("Ask a question")
        self.drawer, self.model = self.page.locator("#gl-settings"), self.page.locator(".gl-model")
        self.chips, self.alert = self.page.locator(".gl-chips > li"), self.chat.get_by_role("alert")
        self.answer = self.chat.locator(".gl-answer .gl-prose").last
        self.page.goto(url)
        self.chat.locator(".gl-scroll").wait_for(state="attached", timeout=60_000)

    def note_request(self, request):
        if request.url.startswith("http") and not request.url.startswith("http://127.0.0.1:"):
            self.problems.append(f"The page asked for {request.url}")

    def click(self, label, within=None):
        (within or self.page).get_by_role("button", name=label, exact=True).click()

    def send(self, question):
        self.question.fill(question)
        self.question.press("Enter")

    def ask(self, question):
        """Send a question, and wait for its run to end."""
        runs = self.cards("ending").count()
        self.send(question)
        expect(self.cards("ending")).not_to_have_count(runs)
        self.wait_until("idle")

    def wait_until(self, state):
        expect(self.page.locator("body")).to_have_attribute("data-state", state)

    def cards(self, kind):
        return self.trace.locator(f".gl-card.{kind}")

    def settings(self, **fields):
        """Fill in text fields by their labels, and tick or untick tools."""
        self.click("Settings")
        for label, value in fields.items():
            words = label.replace("_", " ") if label[0].isupper() else label.removeprefix("gate_")
            if isinstance(value, bool):
                boxes = self.drawer.get_by_role("checkbox", name=words)
                (boxes.last if label.startswith("gate_") else boxes.first).set_checked(value)
            elif label == "Thinking" or value == "Automatic":
                self.drawer.get_by_label(words, exact=True).click()
                self.page.get_by_role("option", name=value).click()
            else:
                self.drawer.get_by_label(words).first.fill(value)
                self.page.keyboard.press("Enter" if label == "Model" else "End")
        self.click("Done")

    def download(self, label, within=None):
        return self.download_from((within or self.page).get_by_role("button", name=label, exact=True))

    def download_from(self, button):
        with self.page.expect_download() as started:
            button.click()
        return Path(started.value.path())

    def give(self, label, name, data):
        self.page.get_by_label(label).set_input_files(
            {"name": name, "mimeType": "text/plain", "buffer": data}
        )

    def copied(self):
        return self.page.evaluate("navigator.clipboard.readText()")
