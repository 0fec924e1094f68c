"""Running `visual-diff` on pages that a test writes into its project."""

import io
import subprocess

from PIL import Image

HEAD = '<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width">'


class Visual:
    def __init__(self, iris, site):
        self.iris = iris.having(IRIS_BASE_URL=site.url)
        self.site = site
        self.folder = iris.cwd

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        is_page = name.endswith(".html")
        path.write_bytes(
            content if isinstance(content, bytes) else (HEAD * is_page + content).encode()
        )

    def run(self, *words, exits=0):
        devices = () if "--devices" in words else ("--devices", "600x400")
        return self.iris("visual-diff", *devices, *words, exits=exits)

    def one(self, *words, exits=0):
        (result,) = self.run(*words, exits=exits).results
        return result

    def git(self, *words, env=None):
        identity = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
        command = ["git", *identity, "-c", "protocol.file.allow=always", *words]
        done = subprocess.run(
            command,
            cwd=self.folder,
            env=self.iris.env | (env or {}),
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def commit(self, env=None):
        self.git("add", "-A")
        self.git("commit", "-qm", "Save", env=env)
        return self.git("rev-parse", "HEAD").strip()


def picture(result):
    return Image.open(result.screenshotPath).convert("RGB")


def colours(result):
    return {colour for _, colour in picture(result).getcolors(1 << 24)}


def png(colour, size=(40, 40)):
    encoded = io.BytesIO()
    Image.new("RGB", size, colour).save(encoded, "PNG")
    return encoded.getvalue()
