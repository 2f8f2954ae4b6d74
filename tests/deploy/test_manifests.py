import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from gateway.config import load_config
from gateway.policy import load_policy
from tests.support.gateway import ROOT

DEPLOY = ROOT / "deploy"
KUBERNETES, COMPOSE = ["kubernetes-validate", "--strict"], ["check-jsonschema", "--builtin-schema", "compose-spec"]


@pytest.mark.parametrize(
    ("validator", "name", "key"),
    [
        (KUBERNETES, "kubernetes/gateway.yaml", "replicas"),
        (KUBERNETES, "kubernetes/valkey.yaml", "replicas"),
        (COMPOSE, "compose.yaml", "restart"),
    ],
)
def test_a_file_is_valid_and_a_misspelt_copy_is_not(validator, name, key, tmp_path):
    (broken := tmp_path / "broken.yaml").write_text((DEPLOY / name).read_text().replace(f"{key}:", f"{key}x:"))
    command = [Path(sys.executable).with_name(validator[0]), *validator[1:]]
    good, bad = (subprocess.run([*command, path], capture_output=True, text=True) for path in (DEPLOY / name, broken))
    assert (good.returncode, bad.returncode) == (0, 1), good.stdout + good.stderr


def test_what_compose_mounts_exists_and_loads():
    services = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"].values()
    sources = [volume.split(":")[0] for service in services for volume in service["volumes"] if volume[0] == "."]
    assert len(sources) == 5 and all((DEPLOY / source).exists() for source in sources)
    config = load_config(DEPLOY / "gateway.yaml", {})
    assert load_policy(ROOT / "policies" / Path(config.policy).name).rules
    assert f'"gateway:{config.metrics_port}"' in (DEPLOY / "prometheus/prometheus.yaml").read_text()


def test_the_config_maps_load(tmp_path):
    for manifest in yaml.safe_load_all((DEPLOY / "kubernetes/gateway.yaml").read_text()):
        for name, text in manifest.get("data", {}).items():
            (folder := tmp_path / manifest["metadata"]["name"]).mkdir(exist_ok=True)
            (folder / name).write_text(text)
    assert load_config(tmp_path / "tool-gateway-config/gateway.yaml", {}).policy == "/policy"
    assert load_policy(tmp_path / "tool-gateway-policy").rules
