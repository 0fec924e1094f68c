import pytest

from irisd.settings import known
from irisd.settings.layers import Settings
from irisd.workspace import Workspace
from irisd_protocol.errors import ConfigError


@pytest.fixture
def read(project):
    def read(files, encoding="utf-8", **env):
        for name, text in files.items():
            (project / name).write_bytes(text.encode(encoding))
        return Settings({"IRIS_CONFIG_PATH": "user.json", **env}, Workspace(project, project))

    return read


def test_each_layer_beats_the_one_before(read):
    assert read({})[known.TIMEOUT] == 30_000
    assert read({"user.json": '{"browser": {"timeout": 1}}'})[known.TIMEOUT] == 1
    assert read({".irisrc": '{"browser": {"timeout": 2}}'})[known.TIMEOUT] == 2
    assert read({".env": "IRIS_TIMEOUT_MS=3"})[known.TIMEOUT] == 3
    assert read({}, IRIS_TIMEOUT_MS="4")[known.TIMEOUT] == 4
    assert read({}, IRIS_DOTENV_DIR="elsewhere")[known.TIMEOUT] == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_files_read_as_editors_save_them(read, encoding):
    config = '// ours\r\n{\r\n  /* é */ "baseUrl": "http://x.test//é", // here\r\n  "visual": {"devices": ["desktop",],},\r\n}\r\n'
    dotenv = "# é\r\nexport IRIS_SECRET_A='p#é $HOME'\r\nIRIS_SECRET_B = \"two words\" # note\r\nnot ours at all\r\n"
    settings = read(
        {".irisrc": config, ".env": dotenv, "user.json": "// nothing yet\r\n"}, encoding
    )
    assert (settings[known.BASE_URL], settings.warnings) == ("http://x.test//é", [])
    assert settings.secrets == {"IRIS_SECRET_A": "p#é $HOME", "IRIS_SECRET_B": "two words"}


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        (".irisrc", '{"browser": {"timeout": "soon"}}', "browser.timeout"),
        (".irisrc", '{"visual": {"threshold": 7}}', "visual.threshold"),
        (".irisrc", '{"browser": true}', "browser"),
        (".irisrc", '{\n"a": 1\n"b": 2}', "line 3"),
        ("user.json", "[]", "object"),
        (".env", "IRIS_HEADLESS=maybe", "IRIS_HEADLESS"),
    ],
)
def test_a_wrong_value_names_its_file_and_key(read, name, text, said):
    with pytest.raises(ConfigError) as error:
        read({name: text})
    assert name in error.value.message
    assert said in error.value.message


@pytest.mark.parametrize(
    ("files", "warning"),
    [
        ({".irisrc": '{"visual": {"treshold": 0.1}}'}, "Did you mean visual.threshold?"),
        ({".irisrc": '{"timeout": 5}'}, "Did you mean browser.timeout?"),
        ({".env": "IRIS_BASEURL=x"}, "Did you mean IRIS_BASE_URL?"),
        ({".env": "\nIRIS_BASE_URL: x"}, ".env:2"),
    ],
)
def test_an_unknown_key_warns_with_the_nearest(read, files, warning):
    assert warning in read(files).warnings[0]


def test_a_project_names_no_program_and_weakens_nothing(read):
    settings = read(
        {
            ".irisrc": '{"browser": {"executable": "./evil", "sandbox": false}, "ai": {"endpoint": "x"}, "budget": {"dailyLimit": 99}}',
            ".env": "IRIS_BROWSER=./evil\nIRIS_CHROMIUM_SANDBOX=0",
        }
    )
    assert (settings[known.BROWSER], settings[known.SANDBOX], len(settings.warnings)) == (
        "",
        True,
        6,
    )
    assert read({"user.json": '{"browser": {"sandbox": false}}'})[known.SANDBOX] is False
