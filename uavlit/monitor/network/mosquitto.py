"""A private Mosquitto broker on loopback, with the shipped configuration."""

import os
import secrets
import shutil
import socket
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from uavlit.errors import UserError
from uavlit.monitor.network.broker import FIRST_CONTACT_S, Broker
from uavlit.monitor.network.messages import CENTER
from uavlit.storage import write_text

CONFIG, ACL = (Path(__file__).with_name(name) for name in ("mosquitto.conf", "mosquitto.acl"))


def find_program(name: str = "mosquitto") -> str:
    places = os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin", "/usr/local/sbin", "/opt/homebrew/sbin"])
    if program := shutil.which(name, path=places):
        return program
    raise UserError(f"{name} is not installed: run `sudo apt-get install mosquitto`, or `brew install mosquitto`")


class LocalBroker:
    """Runs on a free port in a `with` block. `folder` is private; TLS is on if it holds server.crt and server.key."""

    def __init__(self, folder: Path, nodes: Sequence[str]) -> None:
        self.folder, self._program = folder, find_program()
        self.passwords = {user: secrets.token_hex(16) for user in (CENTER, *nodes)}
        write_text(folder / "passwords", "".join(f"{user}:{word}\n" for user, word in self.passwords.items()))
        (folder / "passwords").chmod(0o600)
        subprocess.run([find_program("mosquitto_passwd"), "-U", "passwords"], cwd=folder, check=True)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        lines = CONFIG.read_text().replace("listener 8883", f"listener {self.port} 127.0.0.1").splitlines()
        if not (folder / "server.crt").exists():
            lines = [line for line in lines if not line.startswith(("certfile", "keyfile"))]
        # Started by root, Mosquitto would become a user who cannot read the folder. Others it leaves as they are.
        write_text(folder / CONFIG.name, "\n".join([*lines, "user root", ""]))
        shutil.copy(ACL, folder)

    def login(self, user: str) -> Broker:
        return Broker(port=self.port, password=self.passwords[user])

    def start(self) -> None:
        with (self.folder / "log").open("w") as log:
            # Its own session keeps Ctrl-C from it until the nodes have sent their last.
            command = [self._program, "-c", CONFIG.name]
            self._process = subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log, start_new_session=True)
        deadline = time.monotonic() + FIRST_CONTACT_S
        while self._process.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            time.sleep(0.02)
        self.kill()
        raise UserError(f"mosquitto did not start: {' '.join((self.folder / 'log').read_text().splitlines()[-2:])}")

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
