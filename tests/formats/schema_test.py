"""Real reports validate against the published schema, and it describes every field of theirs."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import jsonschema  # type: ignore

HERE = Path(__file__).parent
KERNEL = """kernel void twice(global const float* in, global float* out) {
  out[get_global_id(0)] = 2 * in[0];
}
"""


def closed(node: dict[str, Any]) -> dict[str, Any]:
    """The published schema admits fields that are added later; this test does not."""
    return {**node, "additionalProperties": False} if "properties" in node else node


def real_reports(toofast: str, folder: Path) -> list[str]:
    def report(*arguments: str) -> str:
        command = [toofast, *arguments, "--format", "json"]
        done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=False)
        return done.stdout.decode()

    (folder / "twice.cl").write_text(KERNEL)
    check = ["check", "twice.cl", "--reference", "twice", "--device", "H100"]
    base = report(*check, "--global", "64")
    new = report(*check, "--global", "128", "--bytes", "1024", "--time", "1us")
    (folder / "base.json").write_text(base)
    (folder / "new.json").write_text(new)
    return [
        base,
        new,
        report("compare", "base.json", "new.json"),
        report("run", "twice.cl", "--sweep", "n=64,128", "--global", "n"),
        report("check", "--device", "H100", "--bandwidth", "9TB/s"),
    ]


def main(toofast: str) -> None:
    text = (HERE / "../../schemas/report.schema.json").read_text()
    jsonschema.Draft7Validator.check_schema(json.loads(text))
    validator = jsonschema.Draft7Validator(json.loads(text, object_hook=closed))
    with tempfile.TemporaryDirectory() as folder:
        reports = real_reports(toofast, Path(folder))
    reports += [file.read_text() for file in HERE.rglob("*.json")]
    for report in reports:
        validator.validate(json.loads(report))
    assert not validator.is_valid({"schema": 1, "results": [{"name": "a", "verdict": "fine"}]})
    assert not validator.is_valid({"schema": 2, "results": []})


if __name__ == "__main__":
    main(sys.argv[1])
