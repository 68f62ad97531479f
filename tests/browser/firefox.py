"""Drive an ordinary Firefox through WebDriver BiDi. Playwright needs a build of its own."""

import itertools
import json
import shutil
import subprocess
from contextlib import contextmanager

from websockets.sync.client import connect

from tests.browser.harness import wait_until


def find_firefox():
    return shutil.which("firefox-esr") or shutil.which("firefox")


@contextmanager
def firefox_tab(profile):
    profile.mkdir()
    command = [find_firefox(), "--headless", "--no-remote", "--profile", profile]
    process = subprocess.Popen(
        [*command, "--remote-debugging-port", "0"],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        announced = profile / "WebDriverBiDiServer.json"
        wait_until(lambda: announced.exists() and announced.read_text().rstrip().endswith("}"))
        port = json.loads(announced.read_text())["ws_port"]
        with connect(f"ws://127.0.0.1:{port}/session", proxy=None, max_size=None) as socket:
            yield Tab(socket)
    finally:
        process.terminate()
        process.wait(30)


class Tab:
    def __init__(self, socket):
        self._socket, self._ids = socket, itertools.count(1)
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.create", type="tab")["context"]
        size = {"width": 1366, "height": 768}
        self.send("browsingContext.setViewport", context=self.context, viewport=size)

    def send(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        answer = json.loads(self._socket.recv(120))
        assert answer["type"] == "success", answer
        return answer["result"]

    def goto(self, url):
        self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def wait_for(self, function, argument=None):
        """The first true value of a JavaScript function."""
        code = f"JSON.stringify(({function})({json.dumps(argument)}) ?? null)"

        def value():
            target = {"context": self.context}
            found = self.send("script.evaluate", expression=code, target=target, awaitPromise=False)
            assert found["type"] == "success", found
            return json.loads(found["result"]["value"])

        return wait_until(value, 90)

    def text_of(self, selector):
        return self.wait_for("(x) => document.querySelector(x)?.textContent", selector)

    def click(self, selector):
        middle = """(x) => {
          const box = document.querySelector(x)?.getBoundingClientRect();
          return box && [box.left + box.width / 2, box.top + box.height / 2];
        }"""
        place = self.wait_for(middle, selector)
        self.drag(place, place)

    def drag(self, start, end):
        first, last = ({"type": "pointerMove", "x": int(x), "y": int(y)} for x, y in (start, end))
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        mouse = {"type": "pointer", "id": "mouse", "actions": [first, down, last, up]}
        self.send("input.performActions", context=self.context, actions=[mouse])
