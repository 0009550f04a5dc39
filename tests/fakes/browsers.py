"""Starting the machine's own Chromium or Firefox, set up so that it reaches only loopback."""

import os
import shutil

from .tab import skip_or_fail_in_ci

CHROMIUM_ARGUMENTS = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    # Each window would load the browser's own toolbar, at more cost than the page.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,InitialWebUI",
]
FIREFOX_PREFERENCES = {
    # No host's name is looked up, so whatever the settings below miss cannot leave the machine either.
    "network.dns.disabled": True,
    "network.trr.mode": 5,  # no DNS over HTTPS
    "network.proxy.type": 0,  # no proxy
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.region.update.enabled": False,
    "browser.safebrowsing.malware.enabled": False,
    "browser.safebrowsing.phishing.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "datareporting.usage.uploadEnabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "toolkit.telemetry.enabled": False,
    "dom.events.testing.asyncClipboard": True,  # lets a test read the clipboard
}


def launch_chromium(playwright):
    path = os.environ.get("GLASSLOOP_TEST_CHROMIUM")
    path = path or find_program("chromium", "chromium-browser", "google-chrome")
    return playwright.chromium.launch(executable_path=path, args=CHROMIUM_ARGUMENTS)


def launch_firefox(playwright):
    """Playwright's usual protocol needs its own build of Firefox. This channel uses WebDriver BiDi."""
    path = find_program("firefox-esr", "firefox")
    return playwright.firefox.launch(
        channel="moz-firefox", executable_path=path, firefox_user_prefs=FIREFOX_PREFERENCES
    )


def find_program(*names):
    paths = [path for name in names if (path := shutil.which(name))]
    if not paths:
        skip_or_fail_in_ci(f"{names[0]} is not on the PATH.")
    return paths[0]
