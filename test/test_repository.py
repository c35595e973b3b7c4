import hashlib
import re

import pytest

from contact_perception import __version__
from contact_perception.bags.types import typestore
from helpers import ROOT


@pytest.mark.parametrize(
    "name",
    [
        "setup.py",
        "package.xml",
        "contact_msgs/package.xml",
        "contact_msgs/pyproject.toml",
        "training/pyproject.toml",
    ],
)
def test_versions_agree(name):
    assert (
        re.search(r'version(?: ?= ?"|>)(\d+\.\d+\.\d+)', (ROOT / name).read_text())[1]
        == __version__
    )


def test_links_in_the_docs_lead_somewhere():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]
    assert pages
    for page in pages:
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_the_messages_are_still_those_of_format_1():
    """A change breaks recorded bags: it needs a new format version and a migration."""
    ours = sorted(name for name in typestore().types if name.startswith("contact_msgs/"))
    hashes = "".join(map(typestore().hash_rihs01, ours))
    assert hashlib.sha256(hashes.encode()).hexdigest()[:16] == "a1686dc9ea034142"
