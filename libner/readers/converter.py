"""LibreOffice, run so that a file can make it neither run macros nor follow links."""

import os
import shutil
import subprocess
from contextlib import suppress
from functools import cache
from itertools import starmap
from pathlib import Path

from libner.readers.source import Source, UnreadableError, UnsupportedError

NO_CONVERTER = "it needs LibreOffice; install that, with `soffice` on PATH, and run again"

_LONGEST_SECONDS = 300
_MAC_FOLDER = "/Applications/LibreOffice.app/Contents/MacOS"
_SETTINGS = (
    ("Common/Security/Scripting", "DisableMacrosExecution", "true"),
    ("Common/Security/Scripting", "MacroSecurityLevel", "3"),
    ("Common/Security/Scripting", "DisableActiveContent", "true"),
    ("Common/Security/Scripting", "BlockUntrustedRefererLinks", "true"),
    ("Writer/Content/Update", "Link", "2"),  # never
)
# Slides fetch their linked pictures in spite of those, so LibreOffice is left with no means to
# open an address but these, which reach its own files.
_PROVIDERS = {
    "file": "FileContentProvider",
    "vnd.sun.star.pkg": "PackageContentProvider",
    "vnd.sun.star.zip": "PackageContentProvider",
    "vnd.sun.star.expand": "ExpandContentProvider",
    "vnd.sun.star.tdoc": "TransientDocumentsContentProvider",
}


def _program() -> str | None:
    return shutil.which("soffice") or shutil.which("soffice", path=_MAC_FOLDER)


def can_now_be_read(message: str) -> bool:
    """Whether the file that a run left with this message was waiting for what is now there."""
    return NO_CONVERTER in message and _is_installed(os.environ.get("PATH"))


@cache
def _is_installed(search_path: str | None) -> bool:
    return _program() is not None


def convert(source: Source, format_name: str, extension: str, folder: Path) -> Path:
    """A copy in `folder`, which also takes LibreOffice's profile and temporary files."""
    if not (program := _program()):
        raise UnsupportedError(NO_CONVERTER, is_surprising=True)
    original = folder / "original"  # LibreOffice leaves a lock file beside what it opens
    with original.open("wb") as file:
        file.writelines(source.chunks())
    command = [
        *(program, f"-env:UserInstallation={_new_profile(folder).as_uri()}"),
        *("--headless", "--norestore", f"--infilter={format_name}"),
        *("--convert-to", extension, "--outdir", str(folder), str(original)),
    ]
    # Short of the whole file's time, so that one attachment does not cost a mailbox.
    _run(command, folder, min(_LONGEST_SECONDS, 0.9 * source.limits.seconds))
    if not (converted := original.with_suffix(f".{extension}")).exists():
        raise UnreadableError(
            "LibreOffice could not open it; if the file is sound, install LibreOffice's Writer "
            "and Impress, and give --retry-failed"
        )
    return converted


def _property(name: str, value: str) -> str:
    return f'<prop oor:name="{name}" oor:op="fuse"><value>{value}</value></prop>'


def _node(name: str, content: str) -> str:
    return f'<node oor:name="{name}" oor:op="replace">{content}</node>'


def _provider(scheme: str, service: str) -> str:
    values = {"URLTemplate": scheme, "ServiceName": f"com.sun.star.ucb.{service}", "Arguments": ""}
    return _node(scheme, "".join(starmap(_property, values.items())))


def _new_profile(folder: Path) -> Path:
    providers = "".join(starmap(_provider, _PROVIDERS.items()))
    only_those = _node("Office", f'<node oor:name="ProviderData">{providers}</node>')
    changes = [(f"Office.{path}", _property(name, value)) for path, name, value in _SETTINGS]
    changes.append(("ucb.Configuration/ContentProviders/Local/SecondaryKeys", only_those))
    items = "".join(f'<item oor:path="/org.openoffice.{at}">{xml}</item>' for at, xml in changes)
    (user := folder / "profile" / "user").mkdir(parents=True)
    (user / "registrymodifications.xcu").write_text(
        f'<oor:items xmlns:oor="http://openoffice.org/2001/registry">{items}</oor:items>'
    )
    return user.parent


def _run(command: list[str], folder: Path, seconds: float) -> None:
    import psutil

    process = psutil.Popen(
        command,
        env={**os.environ, "TMPDIR": str(folder)},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        process.wait(seconds)
    except psutil.TimeoutExpired as error:
        raise UnreadableError(
            f"LibreOffice had not converted it after {seconds:.0f} s; save it as .docx or PDF"
        ) from error
    finally:
        with suppress(psutil.NoSuchProcess):  # `soffice` only starts the program that works
            for started in [*process.children(recursive=True), process]:
                started.kill()
        process.wait()
