"""One tab of a headless browser. chromium.py and firefox.py each speak to one."""

import abc
import contextlib
import json
import os
import signal
import subprocess
from pathlib import Path
from typing import Any

PATIENCE = 180  # seconds with no word from the browser
NEXT_FRAME = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
UNPACKED = """new Promise((done, failed) => {
    setTimeout(failed, 120000, new Error('the page never opened'));
    setInterval(() => document.getElementById('loading') || done(), 10); })"""


class Browser(abc.ABC):
    """`complaints` gathers what reaches the console, and `requests` what is fetched."""

    def __init__(self, command: list[str]) -> None:
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
        )
        self.sent = 0
        self.complaints: list[str] = []
        self.requests: list[str] = []

    def close(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()

    @abc.abstractmethod
    def evaluate(self, expression: str) -> Any:
        """Its value, once that is no longer a promise."""

    @abc.abstractmethod
    def navigate(self, address: str) -> None: ...

    @abc.abstractmethod
    def resize(self, width: int, height: int) -> None: ...

    @abc.abstractmethod
    def send_key(self, key: str) -> None: ...

    @abc.abstractmethod
    def type_text(self, text: str) -> None: ...

    @abc.abstractmethod
    def click_at(self, x: int, y: int) -> None: ...

    @abc.abstractmethod
    def screenshot(self, path: Path) -> None: ...

    def settle(self) -> None:
        self.evaluate(NEXT_FRAME)

    def open(self, page: Path, fragment: str = "") -> None:
        """Loads it afresh, even if only the fragment differs."""
        self.navigate("about:blank")
        self.navigate(page.as_uri() + fragment)
        self.evaluate(UNPACKED)
        self.settle()

    def follow(self, fragment: str) -> None:
        """As a link within the page does."""
        self.evaluate(
            "new Promise(done => { history.replaceState(null, '', '#elsewhere');"
            f"onhashchange = () => done(); location.hash = {json.dumps(fragment)}; }})"
            f".then(() => {NEXT_FRAME})"
        )

    def go_back(self) -> None:
        self.evaluate("new Promise(done => { onhashchange = () => done(); history.back(); })")
        self.settle()

    def press(self, *keys: str) -> None:
        for key in keys:
            self.send_key(key)
        self.settle()

    def click(self, selector: str) -> None:
        """With the mouse, so it fails if something else lies on top."""
        element = f"document.querySelector({json.dumps(selector)})"
        self.evaluate(f"{element}.scrollIntoView({{block: 'nearest'}})")
        self.settle()
        box = self.evaluate(f"{element}.getBoundingClientRect().toJSON()")
        self.click_at(round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2))
        self.settle()

    def each(self, selector: str, value: str = "each.textContent") -> Any:
        found = f"document.querySelectorAll({json.dumps(selector)})"
        return self.evaluate(f"Array.from({found}, each => {value})")
