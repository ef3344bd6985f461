import pytest

from tests.programs import need
from xlreg.hosts.cli.main import main
from xlreg.hosts.page.build import toolchain


@pytest.fixture(scope="session")
def tools():
    need("npm")
    return toolchain()


@pytest.fixture(scope="session")
def built(tools, tmp_path_factory):
    """The page, as the command builds it."""
    path = tmp_path_factory.mktemp("page") / "xlreg.html"
    assert main(["page", "-o", str(path)]) == 0
    return path
