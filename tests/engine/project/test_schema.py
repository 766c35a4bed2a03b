import io
import json
import zipfile

import pytest

import engine
from tests.released.serialization import read_manifest
from tests.support.paths import FORMAT_1_DIRECTORY

UPGRADE_ERROR_CODES = ("schema_mismatch", "unsupported_version")
PROJECTS = {
    name: (FORMAT_1_DIRECTORY / f"{name}.headwater").read_bytes() for name in ("all_settings", "log_diagnostics")
}


def open_with_manifest(project_bytes, manifest, added_member=None):
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(project_bytes)) as source, zipfile.ZipFile(stream, "w") as target:
        for member in source.namelist():
            target.writestr(member, json.dumps(manifest) if member == "project.json" else source.read(member))
        if added_member:
            target.writestr(added_member, source.read("network/heads.npy"))
    return engine.open_project(stream)


def iterate_records(value):
    """Yield each JSON object in `value`, but only the first of a list, and none of the caller's own settings."""
    if isinstance(value, dict):
        yield value
        for key, item in value.items():
            if not (key == "settings" and "title" in value):
                yield from iterate_records(item)
    elif isinstance(value, list) and value:
        yield from iterate_records(value[0])


@pytest.mark.parametrize("name", PROJECTS)
def test_unknown_key_is_rejected_in_every_record(name):
    manifest = read_manifest(PROJECTS[name])
    assert open_with_manifest(PROJECTS[name], manifest).network.n_nodes
    for record in list(iterate_records(manifest)):
        record["added later"] = {"values": {}, "arrays": []}
        with pytest.raises(engine.InputError) as caught:
            open_with_manifest(PROJECTS[name], manifest)
        assert caught.value.code in UPGRADE_ERROR_CODES
        del record["added later"]


@pytest.mark.parametrize("name", PROJECTS)
def test_unknown_array_is_rejected_in_every_part(name):
    manifest = read_manifest(PROJECTS[name])
    for part_name, entry in manifest["parts"].items():
        entry["arrays"].append("added later")
        with pytest.raises(engine.InputError) as caught:
            open_with_manifest(PROJECTS[name], manifest, f"{part_name}/added later.npy")
        assert caught.value.code in UPGRADE_ERROR_CODES
        entry["arrays"].pop()
