"""The program's JSON as values. What is unknown is None."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, TypeVar


@dataclass(frozen=True)
class Finding:
    code: str
    severity: str  # "error", "warning" or "note"
    message: str
    hint: str | None = None
    evidence: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.severity}: {self.message} [{self.code}]" + (f"\nhint: {self.hint}" if self.hint else "")


@dataclass(frozen=True)
class Gpu:
    name: str | None
    gfx: str | None
    family: str | None
    kind: str | None
    pci_id: str | None
    address: str | None
    source: str | None
    selected: bool
    passed_over: str | None = None
    memory: int | None = None


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    extras: tuple[str, ...]
    url: str | None
    size: int | None
    sha256: str | None


@dataclass(frozen=True)
class Plan:
    channel: str | None
    index_url: str | None
    rocm: str | None
    verified: bool
    packages: tuple[Package, ...]
    env: dict[str, str] = field(default_factory=dict)  # to be set before torch is imported
    install_env: dict[str, str] = field(default_factory=dict)  # to be set while the set is installed
    layout: str | None = None
    family: str | None = None
    targets: tuple[str, ...] = ()
    python: str | None = None
    platform: str | None = None
    kernels_confirmed: bool = False
    size: int | None = None
    backend: str = "rocm"  # or "cuda", "xpu" or "cpu", if the option ``backend`` allows them


@dataclass(frozen=True)
class Selection:
    gpus: tuple[Gpu, ...]
    # None only for a named application that needs no GPU package. With Any, a type checker does not make the
    # callers that name none test for it.
    plan: Plan | Any
    findings: tuple[Finding, ...]


@dataclass(frozen=True)
class Installation(Selection):
    changed: bool
    actions: tuple[str, ...]


@dataclass(frozen=True)
class Diagnosis:
    gpus: tuple[Gpu, ...]
    plan: Plan | None  # the set that the repair installs
    findings: tuple[Finding, ...]  # the root cause comes first
    repair: tuple[str, ...] = ()
    ask: str | None = None  # what to ask the user for next
    changed: bool = False
    actions: tuple[str, ...] = ()

    @property
    def healthy(self) -> bool:
        return all(finding.severity != "error" for finding in self.findings)


@dataclass(frozen=True)
class Library:
    path: str
    package: str | None
    gfx: tuple[str, ...] | None  # the targets of its AMD code
    cuda: bool | None  # whether it has NVIDIA code
    unknown: str | None = None  # why ``gfx`` is None
    needs: tuple[str, ...] = ()
    missing_symbols: tuple[str, ...] = ()  # those that it takes from torch, and that torch lacks
    obstacle: str | None = None  # why it cannot be loaded


@dataclass(frozen=True)
class Inspection:
    libraries: tuple[Library, ...]
    findings: tuple[Finding, ...]
    torch: str | None = None  # the version that symbols were compared with

    @property
    def healthy(self) -> bool:
        return all(finding.severity != "error" for finding in self.findings)


class Error(Exception):
    """The program failed. ``status`` is its exit code."""

    def __init__(self, status: int, findings: Sequence[Finding] = (), output: str = "") -> None:
        super().__init__(status, tuple(findings), output)
        self.status = status
        self.findings = tuple(findings)
        self.output = output  # its standard error, if that was not shown

    def __str__(self) -> str:
        errors = [str(finding) for finding in self.findings if finding.severity == "error"]
        return "\n".join(errors) or self.output.strip() or f"rocm-torch-select ended with status {self.status}"


Result = TypeVar("Result", Finding, Gpu, Package, Plan, Selection, Installation, Diagnosis, Library, Inspection)
_NESTED: dict[str, Any] = {"gpus": Gpu, "plan": Plan, "packages": Package, "findings": Finding, "libraries": Library}


def _convert(key: str, value: Any) -> Any:
    if isinstance(value, list):
        return tuple(_convert(key, each) for each in value)
    return load(_NESTED[key], value) if key in _NESTED and value is not None else value


def load(kind: type[Result], data: Mapping[str, Any]) -> Result:
    """Keys that a later program adds are passed over."""
    return kind(**{each.name: _convert(each.name, data[each.name]) for each in fields(kind) if each.name in data})
