"""pip's and uv's settings are read as they read them. The default index shows which one won."""

import pytest
from support.hosts import STABLE
from support.wheels import ordinary, therock

USER, SITE, SYSTEM = "config_home/pip/pip.conf", "an env/pip.conf", "config_dirs/pip/pip.conf"

# Files, variables, and whether they are pip's. In each, {won} must be chosen over {lost}.
LAYERS = {
    "user-over-system": ({SYSTEM: "[global]\nindex-url = {lost}", USER: "[global]\r\n  Index_URL: {won}\r\n"}, {}),
    "environment-over-user": ({USER: "[global]\nindex-url = {lost}", SITE: "[global]\nindex-url = {won}"}, {}),
    "install-over-global": ({USER: "[install]\nindex-url = {won}", SITE: "[global]\nindex-url = {lost}"}, {}),
    "empty-cancels": (
        {USER: "[global]\nindex-url={won}\n[install]\nindex-url={lost}", SITE: "[install]\nindex-url="},
        {},
    ),
    "named-file-hides-the-users": (
        {SYSTEM: "[global]\nindex-url = {won}", USER: "[global]\nindex-url = {lost}", "named": "[global]"},
        {"PIP_CONFIG_FILE": "named"},
    ),
    "variable-over-files": ({SITE: "[install]\nindex-url = {lost}"}, {"PIP_INDEX_URL": "{won}", "FORCE_COLOR": "1"}),
}
UV_LAYERS = {
    "uv-variable-with-a-name": ({USER: "[global]\nindex-url = {lost}"}, {"UV_DEFAULT_INDEX": "corp={won}"}),
    "uv-file": (
        {
            "uv.toml": '[[index]]\nname = "other"\nexplicit = true\nurl = "{lost}"\n[[index]]\ndefault = true # ours\nurl = "{won}"\n'
        },
        {},
    ),
    "uv-project": ({"pyproject.toml": "[tool.other]\nindex-url = '{lost}'\n[tool.uv.pip]\nindex-url = '{won}'"}, {}),
}


@pytest.fixture
def arrange(shell, hosts):
    """The set's index lacks the ordinary packages, and the right default index wants a login."""
    hosts.publish(STABLE, therock("10.2.0", pythons=(11, 12, 13)))
    hosts.tricks["won/*"] = lambda h: h.headers["Authorization"] != "Basic YW5uOnMzY3JldA==" and h.answer(401)
    urls = {name: hosts.publish(name, ordinary()).replace("//", "//ann:s3cret@") for name in ("won", "lost")}

    def write(files, variables):
        for name, text in files.items():
            shell.file(name, text.format(**urls))
        unset = {"PIP_INDEX_URL": None, "UV_DEFAULT_INDEX": None}
        return unset | {name: value.format(**urls) for name, value in variables.items()}

    return write


def indexes_asked(hosts):
    return {path.partition("/")[0] for path, *_ in hosts.log} & {"won", "lost"}


@pytest.mark.parametrize("name", LAYERS | UV_LAYERS)
def test_the_default_index(arrange, shell, hosts, bare_venv, name):
    shell.run("download wheels --gpu gfx1201 --python", bare_venv.prefix, **arrange(*(LAYERS | UV_LAYERS)[name]))
    assert indexes_asked(hosts) == {"won"}


@pytest.mark.slow
@pytest.mark.parametrize("name", LAYERS)
def test_pip_itself_agrees(arrange, hosts, venv, name):
    venv.pip("install", "filelock", **arrange(*LAYERS[name]))
    assert indexes_asked(hosts) == {"won"}
