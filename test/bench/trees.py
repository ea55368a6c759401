"""Fetches the benchmark's programs, builds each in several ways, and runs them."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterable, Sequence

HERE = Path(__file__).resolve().parent


class Failure(Exception):
    """A step that failed, with what the user needs to know."""


@dataclass(frozen=True)
class Variant:
    """One way to build and run a program."""

    name: str
    title: str
    flags: str = ""
    runner: str = ""  # a tool that runs the plain build
    runs_under_valgrind: bool = True
    options: str = ""  # for CACHEFRAG_OPTIONS

    @property
    def is_cachefrag(self) -> bool:
        return "cachefrag" in self.flags


PLAIN = Variant("plain", "plain")
DEFAULT = Variant("cachefrag", "cachefrag", "-fsanitize=cachefrag")
PATCHED = Variant("patched", "patched")
COUNTS = Variant("counts", "counts only", "-fsanitize=cachefrag -fno-sanitize-cachefrag-sampling")
VARIANTS = [
    PLAIN, DEFAULT, COUNTS,
    Variant("precise", "`precision=8`", DEFAULT.flags, options="precision=8"),
    Variant("pgo", "`-fprofile-generate`", "-fprofile-generate"),
    Variant("memprof", "`-fmemory-profile`", "-fmemory-profile", runs_under_valgrind=False),
    Variant("dhat", "DHAT", runner="valgrind -q --tool=dhat --dhat-out-file=/dev/null",
            runs_under_valgrind=False),
]


@dataclass
class Run:
    stdout: bytes
    stderr: str
    cpu_seconds: float
    end_time: float  # on the monotonic clock
    peak_kib: int = 0  # of a workload


def execute(command: Sequence[str | Path], folder: Path, **variables: str) -> Run:
    """Runs with a bare environment, so that no compiler cache or flag of the user's applies."""
    environment = {"PATH": os.environ["PATH"], "LC_ALL": "C", "CCACHE_DISABLE": "1"}
    environment |= {name: value for name, value in os.environ.items() if name.endswith("_proxy")}
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        with subprocess.Popen(command, cwd=folder, env=environment | variables,
                              stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr) as process:
            _, status, usage = os.wait4(process.pid, 0)
            end_time = time.monotonic()
        stdout.seek(0)
        stderr.seek(0)
        run = Run(stdout.read(), stderr.read().decode(errors="replace"),
                  usage.ru_utime + usage.ru_stime, end_time)
    if status:
        words = " ".join(map(str, command))
        output = run.stdout.decode(errors="replace") + run.stderr
        raise Failure(f"`{words}` failed in {folder}:\n{output[-2000:]}")
    return run


def step(program: str, name: str, folder: Path, **variables: str) -> Run:
    return execute([HERE / "recipe.sh", program, name], folder, **variables)


def fingerprint(parts: Iterable[str | Path]) -> str:
    """Of words, and of the contents of files."""
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part.read_bytes() if isinstance(part, Path) else part.encode())
    return digest.hexdigest()


def source_apt_options(folder: Path) -> list[str]:
    """Make apt see the source packages of the machine's repositories, and keep their lists here."""
    options = ["-oDir::Etc::SourceList=/dev/null", f"-oDir::Etc::SourceParts={folder}",
               f"-oDir::State::Lists={folder}/lists", f"-oDir::Cache={folder}"]
    if not (folder / "ready").exists():
        (folder / "lists/partial").mkdir(parents=True, exist_ok=True)
        for sources in Path("/etc/apt").rglob("*"):
            if sources.suffix in (".list", ".sources"):
                text = re.sub(r"^(Types: )?deb( deb-src)?\b(?!-)", r"\1deb-src",
                              sources.read_text(), flags=re.MULTILINE)
                (folder / sources.name).write_text(text)
        execute(["apt-get", *options, "update"], folder)
        (folder / "ready").touch()
    return options


def unpack(package: str, folder: Path, apt_folder: Path) -> Path:
    """Takes the oldest version on offer: the release's own, which security updates leave alone."""
    options = source_apt_options(apt_folder)
    offers = execute(["apt-cache", *options, "madison", package], folder).stdout.decode()
    versions = [line.split("|")[1].strip() for line in offers.splitlines()]
    if not versions:
        raise Failure(f"apt knows no source package {package}")
    oldest = versions[0]
    for version in versions:
        if subprocess.call(["dpkg", "--compare-versions", version, "lt", oldest]) == 0:
            oldest = version
    execute(["apt-get", *options, "source", "--only-source", f"{package}={oldest}"], folder)
    return next(path for path in folder.iterdir() if path.is_dir())


@dataclass(frozen=True)
class Workshop:
    """The folder that keeps sources, builds and results, and the tools that fill it."""

    work: Path
    cachefrag: Path  # a build or install tree
    clang: str

    def source(self, program: str) -> Path:
        source = self.work / program / "source"
        if source.exists():
            return source
        download = self.work / program / "download"
        shutil.rmtree(download, ignore_errors=True)
        download.mkdir(parents=True)
        package = step(program, "package", download).stdout.decode().strip()
        unpacked = unpack(package, download, self.work / "apt") if package else download
        step(program, "generate", unpacked, CC=self.clang)
        return unpacked.rename(source)


class Tree:
    """One program, built one way, and what has been measured on it.

    Results are dropped when the recipe, the compiler or cachefrag has changed since.
    """

    def __init__(self, shop: Workshop, program: str, variant: Variant) -> None:
        self.shop, self.program, self.variant = shop, program, variant
        self.folder = shop.work / program / (PLAIN if variant.runner else variant).name
        self._record = shop.work / program / f"{variant.name}.json"

        private = shop.cachefrag / "lib/cachefrag"
        build_parts: list[str | Path] = [shop.clang, variant.flags]
        build_parts += sorted(p for p in (HERE / "programs" / program).iterdir() if p.is_file())
        runtime_parts: list[str | Path] = []
        if variant.is_cachefrag:
            build_parts += [str(private), private / "cachefrag-plugin.so"]
            runtime_parts += [private / "libcachefrag.so"]
        keys = {"build_key": fingerprint(build_parts), "runtime_key": fingerprint(runtime_parts)}

        saved = json.loads(self._record.read_text()) if self._record.exists() else {}
        if saved.get("build_key") != keys["build_key"]:
            saved = {}
        elif saved.get("runtime_key") != keys["runtime_key"]:
            saved = {"build": saved["build"]}
        self.results: dict[str, Any] = saved | keys

    def __str__(self) -> str:
        return f"{self.program} ({self.variant.name})"

    def save(self, measure: str, value: Any) -> None:
        self.results[measure] = value
        self._record.write_text(json.dumps(self.results, indent=1) + "\n")

    def build(self, patch: Path | None = None) -> float:
        """Builds from a fresh copy of the source, and returns the CPU seconds that took."""
        self._record.unlink(missing_ok=True)
        shutil.rmtree(self.folder, ignore_errors=True)
        shutil.copytree(self.shop.source(self.program), self.folder, symlinks=True)
        if patch:
            execute(["patch", "-p1", "--binary", "-i", patch], self.folder)
        # Valgrind 3.19 cannot read Clang's DWARF 5.
        flags = f"-O2 -gdwarf-4 {self.variant.flags}"
        cc, cxx = self.shop.clang, "clang++".join(self.shop.clang.rsplit("clang", 1))
        if self.variant.is_cachefrag:
            cc, cxx = (f"{self.shop.cachefrag}/bin/cachefrag-{name}" for name in ("cc", "c++"))
        tools = dict(CC=cc, CXX=cxx, CFLAGS=flags, CXXFLAGS=flags, LDFLAGS=self.variant.flags)
        step(self.program, "configure", self.folder, **tools)
        return step(self.program, "build", self.folder, **tools).cpu_seconds

    def run(self, prefix: str = "", report: bool = False, scale: int = 1, options: str = "") -> Run:
        """Runs the workload, and insists on the output of the plain build."""
        runner = f"/usr/bin/time -f %M -o peak_kib {prefix} {self.variant.runner}"
        run = step(self.program, "workload", self.folder, RUN=runner, SCALE=str(scale),
                   CACHEFRAG_OPTIONS=f"report={report:d}:{self.variant.options}{options}")
        run.peak_kib = int((self.folder / "peak_kib").read_text())
        for raw_profile in self.folder.glob("memprof.profraw.*"):
            raw_profile.unlink()

        expected = self.folder.parent / PLAIN.name / f"expected-output-{scale}"
        if not expected.exists():
            if self.variant == PLAIN:
                expected.write_bytes(run.stdout)
            else:
                Tree(self.shop, self.program, PLAIN).run(scale=scale)
        if not run.stdout or run.stdout != expected.read_bytes():
            raise Failure(f"{self} does not print what the plain build prints")
        if report and self.variant.is_cachefrag and "SUMMARY: cachefrag:" not in run.stderr:
            raise Failure(f"{self} printed no report")
        return run
