"""Windows under wine: the Python that .ci/wine-setup builds, and a student's own copy of it."""

import os
import pickle
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

CHECKOUT = Path(__file__).parents[3]
HOME = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "xlreg", "wine")


def available():
    return bool(shutil.which("wine")) and (HOME / "stamp").exists()


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


def unix_path(path):
    return Path(path.removeprefix("Z:").replace("\\", "/"))


class Windows:
    """A user's folder, with a virtual environment in it that holds this checkout."""

    def __init__(self, folder, checkout=CHECKOUT):
        self.folder, self.checkout = folder, checkout
        self.environment = folder / "python"
        self.python = self.environment / "Scripts" / "python.exe"
        self.temporary = folder / "Temp"
        self.addin = folder / "Roaming/Microsoft/Excel/XLSTART/xlreg.xlam"
        self.temporary.mkdir(parents=True)
        venv = ("-m", "venv", "--without-pip", "--system-site-packages")
        made = self.run(HOME / "python/python.exe", *venv, windows_path(self.environment))
        assert made.returncode == 0, made.stdout
        packages = self.environment / "Lib/site-packages"
        (packages / "xlreg").symlink_to(checkout / "xlreg")
        for library in HOME.glob("python/xlwings*.dll"):
            shutil.copy(library, self.environment)
        # wine sets these from its registry, whatever the environment says, so Python sets them.
        folders = {"APPDATA": "Roaming", "LOCALAPPDATA": "Local", "TMPDIR": "Temp"}
        settings = {name: windows_path(folder / subfolder) for name, subfolder in folders.items()}
        (packages / "folders.pth").write_text(f"import os; os.environ.update({settings!a})")

    def start(self, program, *arguments, **options):
        variables = {
            "WINEPREFIX": str(HOME / "prefix"),
            "WINEDEBUG": "-all",
            # numpy needs Microsoft's C library, which comes with this Python, not wine's.
            "WINEDLLOVERRIDES": "mscoree,mshtml=;ucrtbase=n,b",
            "LC_ALL": "C.UTF-8",
            "PYTHONIOENCODING": "utf-8",
        }
        # Python under wine fails to start unless all three standard streams are pipes.
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        command = ["wine", program, *arguments]
        return subprocess.Popen(command, env=os.environ | variables, **pipes | options)

    def run(self, program, *arguments):
        """Ends when the program does: wine's own services may keep its pipes open for longer."""
        with self.start(program, *arguments) as process:
            process.stdin.close()
            os.set_blocking(process.stdout.fileno(), False)
            output = b""
            while True:
                try:
                    process.wait(0.05)
                except subprocess.TimeoutExpired:
                    output += process.stdout.read() or b""
                else:
                    output += process.stdout.read() or b""
                    break
        text = output.decode(errors="replace").replace("\r\n", "\n")
        return subprocess.CompletedProcess(process.args, process.returncode, text)

    @contextmanager
    def registry(self, *values):
        """Each value is a key, a name, a kind and its data. All users of the prefix see them."""
        try:
            for key, name, kind, data in values:
                self.run("reg", "add", key, "/v", name, "/t", kind, "/d", data, "/f")
            yield
        finally:
            for key, name, *_ in values:
                self.run("reg", "delete", key, "/v", name, "/f")

    def xlreg(self, *arguments):
        return self.run(self.python, "-I", "-X", "utf8", "-m", "xlreg", *arguments)


class ExcelProcess:
    """A Windows process that loads DLLs and calls COM objects for the VBA, as Excel's would."""

    def __init__(self, windows, folder=None):
        relay = windows_path(Path(__file__).with_name("relay.py"))
        python = HOME / "python/python.exe"
        self._process = windows.start(python, "-I", relay, stderr=subprocess.PIPE, cwd=folder)
        # The time spent inside Windows calls, without the interpreter's and the relay's own.
        self.seconds = 0.0

    def call(self, name, *arguments):
        pickle.dump((name, arguments), self._process.stdin)
        self._process.stdin.flush()
        result, seconds = pickle.load(self._process.stdout)
        self.seconds += seconds
        return result

    def close(self):
        """The server ends with it, as it does with Excel."""
        with self._process:
            self._process.stdin.close()
