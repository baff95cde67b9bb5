"""Makes a virtual environment out of folders of packages that it cannot change.

The environment links to the packages, so it takes no time to make. The first
folder that has a package decides its version. The tree's own packages are left
out wherever they are installed, so that a test can never import the original.
"""

from __future__ import annotations

import json
import os
import re
import shlex
import subprocess
import sys
import venv
from collections.abc import Iterable
from typing import Any

from distributions import files_of, installed_in, shebang, write_entry_points, write_program

HELPERS = os.path.dirname(os.path.abspath(__file__))
HOOK_MODULES = ("pawl_hook.py", "pawl_cover.py", "pawl_additions.py", "pawl_session.py", "pawl_pytest.py", "pawl_unittest.py")
ACTIVATORS = re.compile(r"(de)?activate(\.|_this|$)|python[\d.]*(-config)?$", re.IGNORECASE)


def site_of(folder: str) -> str:
    suffix = "t" if "t" in getattr(sys, "abiflags", "") else ""
    return os.path.join(folder, "lib", "python%d.%d%s" % (*sys.version_info[:2], suffix), "site-packages")


def folders_above(paths: Iterable[str]) -> set[str]:
    folders = set()
    for path in paths:
        while "/" in path:
            path = path.rpartition("/")[0]
            folders.add(path)
    return folders


class Linker:
    """Links the packages of one folder into an environment's site."""

    def __init__(self, source: str, site: str, hidden: set[str], moved: dict[str, str]) -> None:
        self.source = source
        self.site = site
        self.hidden = hidden
        self.partly_hidden = folders_above(hidden)
        self.moved = moved

    def link(self, folder: str = "") -> None:
        for entry in os.scandir(os.path.join(self.source, folder)):
            name = os.path.join(folder, entry.name)
            target = os.path.join(self.site, name)
            if name in self.hidden or name in ("bin", ".lock"):
                continue
            if entry.name == "__pycache__" and (name in self.partly_hidden or folder in self.partly_hidden or os.path.lexists(target)):
                continue
            if entry.is_dir() and (name in self.partly_hidden or os.path.isdir(target)):
                self.merge(name)
            elif not os.path.lexists(target):
                os.makedirs(os.path.dirname(target), exist_ok=True)
                self.link_file(entry.path, target)

    def merge(self, name: str) -> None:
        """Links a folder's entries one by one, as several packages can share a namespace."""
        target = os.path.join(self.site, name)
        if os.path.islink(target):
            earlier = os.readlink(target)
            os.remove(target)
            os.mkdir(target)
            for entry in os.listdir(earlier):
                os.symlink(os.path.join(earlier, entry), os.path.join(target, entry))
        self.link(name)

    def link_file(self, source: str, target: str) -> None:
        """Links a file, unless it is an editable install, which is copied so that it can name the tree."""
        if not source.endswith(".pth") and not re.search(r"/_+editable_[^/]*\.py$", source):
            os.symlink(source, target)
            return
        with open(source, "rb") as file:
            text = file.read()
        for old, new in self.moved.items():
            text = re.sub(re.escape(os.fsencode(old)) + rb"(?![\w.-])", lambda _: os.fsencode(new), text)
        with open(target, "wb") as file:
            file.write(text)


def link_programs(source: str, programs: str, hidden: set[str]) -> None:
    """Adds the commands that are no entry points. Scripts are given the environment's own Python."""
    for entry in os.scandir(source) if os.path.isdir(source) else []:
        target = os.path.join(programs, entry.name)
        if os.path.lexists(target) or entry.name in hidden or ACTIVATORS.match(entry.name) or not entry.is_file():
            continue
        with open(entry.path, "rb") as file:
            first = file.readline(1000)
            if first.startswith(b"#!") and b"python" in first:
                write_program(target, shebang(os.path.join(programs, "python")) + file.read())
            else:
                os.symlink(entry.path, target)


def create(folder: str, layers: list[dict[str, str]], own: Iterable[str] = (), moved: dict[str, str] | None = None) -> None:
    """Makes an environment. Each layer has a site, and may have a folder of programs."""
    venv.EnvBuilder(symlinks=True).create(folder)
    programs = os.path.join(folder, "bin")
    taken = set(own)
    hidden_programs: set[str] = set()
    for layer in layers:
        if not os.path.isdir(layer["site"]):
            continue
        packages = installed_in(layer["site"])
        hidden: set[str] = set()
        for name, package in packages.items():
            if name in taken:
                hidden |= files_of(package)
            else:
                write_entry_points(package, programs)
        taken |= set(packages)
        hidden_programs |= {os.path.basename(path) for path in hidden if "bin/" in path}
        Linker(layer["site"], site_of(folder), hidden, moved or {}).link()
    for layer in layers:
        link_programs(layer.get("programs", ""), programs, hidden_programs)


def write_forwarder(path: str, *command: str) -> None:
    os.makedirs(os.path.dirname(path), exist_ok=True)
    write_program(path, os.fsencode(f'#!/bin/sh\nexec {shlex.join(command)} "$@"\n'))


def add_hook(folder: str) -> None:
    site = site_of(folder)
    for module in HOOK_MODULES:
        os.symlink(os.path.join(HELPERS, module), os.path.join(site, module))
    with open(os.path.join(site, "pawl.pth"), "w", encoding="utf-8") as file:
        file.write("import pawl_hook\n")
    write_forwarder(os.path.join(folder, "bin", "pawl-python"), sys.executable, "-I", "-S", os.path.join(HELPERS, "launcher.py"))


def add_tool(folder: str, name: str, tool: dict[str, Any]) -> None:
    """Adds a linter that has an environment of its own, which tests cannot see."""
    own = os.path.join(folder, "pawl-tools", name)
    create(own, [tool["layer"]])
    if not tool["isolated"]:
        with open(os.path.join(site_of(own), "pawl_project.pth"), "w", encoding="utf-8") as file:
            file.write(f"import site; site.addsitedir({site_of(folder)!r})\n")
    # Where the project's version could not be had, this fails as a missing program does, and hides any other version.
    programs = {name} | {program for program in os.listdir(os.path.join(own, "bin")) if program.startswith(name + "-")}
    for program in programs:
        write_forwarder(os.path.join(folder, "pawl-tools", "bin", program), os.path.join(own, "bin", program))


def main(order: dict[str, Any]) -> None:
    folder = order["folder"]
    create(folder, order["layers"] or [], order["own"] or [], order["moved"])
    add_hook(folder)
    for name, tool in (order["tools"] or {}).items():
        add_tool(folder, name, tool)
    if order["uv"] and not os.path.lexists(os.path.join(folder, "bin", "uv")):
        os.symlink(order["uv"], os.path.join(folder, "bin", "uv"))
    if order["pip"]:
        # Some distributions ship Python without ensurepip, and a set-up command may not need pip.
        subprocess.run([os.path.join(folder, "bin", "python"), "-m", "ensurepip", "--default-pip"], check=False)


if __name__ == "__main__":
    main(json.load(sys.stdin))
