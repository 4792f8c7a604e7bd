"""A student's and an instructor's paths in Firefox, driven through its own Marionette protocol."""

import json
import shutil
import socket
import subprocess
import time

import pytest

pytestmark = [pytest.mark.browser, pytest.mark.skipif(not shutil.which("firefox-esr"), reason="needs firefox-esr")]
TAB, ENTER = "\ue004", "\ue007"
# The browser must ask nothing of any other host.
PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True, "network.proxy.type": 0}
# It need not start processes ahead, nor one for each site.
PREFERENCES |= {"dom.ipc.processPrelaunch.enabled": False, "fission.autostart": False, "browser.newtab.preload": False}


class Firefox:
    def __init__(self, port):
        self.connection = socket.create_connection(("127.0.0.1", port), 120)
        self.stream = self.connection.makefile("rb")
        self.receive()
        self.ask("NewSession", timeouts={"implicit": 30_000})

    def receive(self):
        length = b"".join(iter(lambda: self.stream.read(1) or b":", b":"))
        return json.loads(self.stream.read(int(length)))

    def ask(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters]).encode()
        self.connection.sendall(b"%d:%s" % (len(message), message))
        _, _, error, result = self.receive()
        assert not error, error
        return result.get("value") if isinstance(result, dict) else result

    def find(self, selector):
        """Wait for an element."""
        [reference] = self.ask("FindElement", using="css selector", value=selector).values()
        return reference

    def go(self, url):
        self.ask("Navigate", url=url)

    def click(self, selector):
        self.ask("ElementClick", id=self.find(selector))

    def type(self, selector, text):
        self.ask("ElementSendKeys", id=self.find(selector), text=text)

    def text(self, selector):
        return self.ask("GetElementText", id=self.find(selector))

    def run(self, script):
        return self.ask("ExecuteScript", script=f"return {script}", args=[])


@pytest.fixture
def firefox(tmp_path):
    (profile := tmp_path / "profile").mkdir()
    (profile / "user.js").write_text("".join(f'user_pref("{k}", {json.dumps(v)});\n' for k, v in PREFERENCES.items()))
    command = ["firefox-esr", "--headless", "--no-remote", "--marionette", "--profile", profile]
    process, port = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL), ""
    try:
        while not port:
            assert process.poll() is None
            time.sleep(0.1)
            port = "".join(path.read_text() for path in profile.glob("MarionetteActivePort"))
        browser = Firefox(int(port))
        with browser.connection, browser.stream:
            yield browser
    finally:
        process.terminate()
        process.wait()


def test_in_firefox(course, live, firefox):
    uses = '{ use = "mahalanobis", numbers = "textbook" }, { use = "proof" }'
    running = live(course.issue(uses=uses))
    firefox.go(f"{running.url}/staff")
    firefox.type("#secret", running.secret + ENTER)
    firefox.find("nav")
    firefox.go(running.url + running.link())

    firefox.click(".rows a")
    firefox.type(".matrix input", TAB.join(["3/2", "-1", "-1", "1"]))  # the inverse of [2, 2; 2, 3]
    firefox.find("#preview-1a mtable")
    firefox.ask("Refresh")
    firefox.click(".choices label")
    firefox.click("#saved button")
    assert "Correct" in firefox.text("#outcome-1a .judged") and firefox.find("#outcome-1d .judged")
    assert firefox.run("document.fonts.load('1em \"Site Math\"').then(fonts => fonts.length)") == 1
    firefox.click(".onward a:last-child")
    firefox.type("#field-2b", "Take logarithms.")
    firefox.click("#saved button")
    firefox.find("#outcome-2b .kept")

    firefox.go(f"{running.url}/staff/a/class/mark/proof.why")
    firefox.type("#rubric", "a" + ENTER)
    assert "is marked" in firefox.text(".news")
    firefox.go(f"{running.url}/a/class/2")
    assert "3 / 3" in firefox.text("#outcome-2b .judged")
