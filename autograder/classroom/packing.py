"""This grader as files and requirements, to be installed on another machine."""

import sys
from collections.abc import Collection
from importlib import metadata

from autograder.classroom.requirements import DISTRIBUTION, declared
from autograder.files import files_under
from autograder.places import IN_WHEEL, INSTALLED, LIBRARY

PYTHON = f"{sys.version_info.major}.{sys.version_info.minor}"


def package_files() -> dict[str, bytes]:
    """By their names in site-packages."""
    files = {
        f"{folder.name}/{name}": content
        for folder in (INSTALLED / "autograder", LIBRARY)
        for name, content in files_under(folder).items()
        # Student code can read the package, so the packaged assignments stay out of it.
        if not f"{folder.name}/{name}".startswith(f"{IN_WHEEL.as_posix()}/")
    }
    # With this, the copied package counts as installed and knows its version.
    version = metadata.version(DISTRIBUTION)
    files[f"classifier_course-{version}.dist-info/METADATA"] = (
        f"Metadata-Version: 2.1\nName: {DISTRIBUTION}\nVersion: {version}\n".encode()
    )
    return files


def pinned_requirements(needed: Collection[str] = (), without: Collection[str] = ()) -> list[str]:
    """Held to the versions installed here, so that both places grade alike."""
    own = {name: r for name, r in declared().items() if name in needed or name not in without}
    lines = []
    for name, requirement in own.items():
        installed = next(iter(metadata.distributions(name=name)), None)
        bound = f"=={installed.version}" if installed else requirement.specifier
        lines.append(f"{name}{bound};{requirement.marker or ''}".rstrip(";"))
    return lines + [f"{name}=={metadata.version(name)}" for name in sorted({*needed} - {*own})]
