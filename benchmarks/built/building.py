"""`sam build`, and its artifacts as Lambda unpacks them. They are kept until one of their sources changes."""

import os
import platform
import shutil
import subprocess
import sys
import tempfile
import time
from hashlib import sha256
from pathlib import Path
from zipfile import ZipFile, ZipInfo

from build_layer import find_python

ROOT = Path(__file__).resolve().parents[2]
KEPT = ROOT / ".aws-sam/benchmarks"
PINS = ROOT / "layers/common/requirements.txt"
BASELINE = ROOT / "benchmarks/baseline"
OWN_SAM = ".tools/sam/bin/sam"


def product():
    sources = [ROOT / name for name in ("template.yaml", "layers", "functions", "personas")]
    return _kept("product", sources, lambda work: _sam_build(ROOT / "template.yaml", work))


def baseline():
    """Each function twice: as `sam build` ships it, and as NAME-bytecode."""

    def build(work):
        source = shutil.copytree(BASELINE, work / "source")
        for requirements in source.glob("*/requirements.txt"):
            requirements.write_text(f"-c {shutil.copy(PINS, work)}\n{requirements.read_text()}")
        built = _sam_build(source / "template.yaml", work)
        for name in ("Textbook", "Sdks"):
            compiled = shutil.copytree(built / name, built / f"{name}-bytecode")
            options = ["-qq", "-j0", "--invalidation-mode", "unchecked-hash"]
            # aenum holds one module in Python 2's syntax.
            subprocess.run(
                [interpreter(), "-I", "-W", "ignore", "-m", "compileall", *options, "-x", "_py2", compiled], check=True
            )
        return built

    return _kept("baseline", [BASELINE, PINS], build)


def interpreter():
    """The program itself: a pyenv shim would add the same tenth of a second to both sides."""
    return subprocess.check_output([find_python(), "-c", "import sys; print(sys.executable)"], text=True).strip()


def _kept(name, sources, build):
    files = sorted(file for source in sources for file in (source, *source.rglob("*")) if file.is_file())
    content = b"".join(bytes(file) + file.read_bytes() for file in files if "__pycache__" not in file.parts)
    folder = KEPT / f"{name}-{sha256(content).hexdigest()[:12]}"
    if not folder.exists():
        for stale in KEPT.glob(f"{name}-*"):
            shutil.rmtree(stale)
        KEPT.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=KEPT) as work:
            _through_a_zip(build(Path(work)), Path(work, "unpacked")).rename(folder)
    return folder


def _sam_build(template, work):
    architecture = "arm64" if platform.machine() == "aarch64" else "x86_64"
    options = ["--build-dir", work / "build", "--parameter-overrides", f"Architecture={architecture}"]
    # SAM looks for python3.13 on the path, and the layer's Makefile for python3.
    path = os.pathsep.join([str(Path(interpreter()).parent), os.environ["PATH"]])
    environ = os.environ | {"SAM_CLI_TELEMETRY": "0", "PATH": path}
    command = [_sam(), "build", "--template", template, *options]
    subprocess.run(command, cwd=work, env=environ, stdout=sys.stderr, check=True)
    return work / "build"


def _sam():
    if found := shutil.which(os.environ.get("SAM") or "sam"):
        return Path(found).absolute()
    subprocess.run(["make", "-s", OWN_SAM], cwd=ROOT, stdout=sys.stderr, check=True)
    return ROOT / OWN_SAM


def _through_a_zip(built, unpacked):
    """SAM dates every file in its zip 1 January 1980, which is also ZipInfo's default."""
    with ZipFile(built.with_suffix(".zip"), "w") as archive:
        for file in filter(Path.is_file, built.rglob("*")):
            archive.writestr(ZipInfo(file.relative_to(built).as_posix()), file.read_bytes())
        for entry in archive.infolist():
            dated = time.mktime((*entry.date_time, 0, 0, -1))
            os.utime(archive.extract(entry, unpacked), (dated, dated))
    return unpacked
