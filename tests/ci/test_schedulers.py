"""The recipes for Slurm and GNU parallel, as docs/ci.md gives them."""

import os
import subprocess

import pytest

SLURM_CONF = """\
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
StateSaveLocation={directory}/state
SlurmdSpoolDir={directory}/spool
SlurmctldPidFile={directory}/controller.pid
SlurmdPidFile={directory}/node.pid
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=localhost Default=YES
"""
# The cluster checks no credentials, so it has a network of its own with nothing but loopback. It
# has process ids of its own too, and so ends with this script.
CLUSTER = """\
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo # with 127.0.0.1 alone, getaddrinfo() finds no IPv4
slurmctld -D &
slurmd -D &
until sinfo --noheader --states=idle | grep -q idle; do sleep 0.1; done
"""
# As on a site with several clusters.
NAMING_CLUSTER = """\
sbatch() {
    if [ "$1" = --parsable ]; then echo "$(command sbatch "$@");test"; else command sbatch "$@"; fi
}
"""


@pytest.fixture
def checkout(host):
    return host.check_out(host.commit(ours=2, onto="main", branch="change"), 0)


def test_gnu_parallel(recipe, checkout):
    script = recipe("Shards with GNU parallel")
    result = subprocess.run(["sh", "-c", script], cwd=checkout, capture_output=True, text=True)
    assert result.returncode == 1, result.stderr
    assert result.stdout.endswith("1 regressed\n")


@pytest.mark.skipif(os.geteuid() != 0, reason="Slurm's daemons run as root")
def test_slurm(recipe, checkout, tmp_path_factory):
    directory = tmp_path_factory.mktemp("slurm")
    (directory / "slurm.conf").write_text(SLURM_CONF.format(directory=directory))
    result = subprocess.run(
        [
            *["unshare", "--net", "--uts", "--pid", "--mount-proc", "--kill-child", "sh", "-ec"],
            CLUSTER + NAMING_CLUSTER + recipe("Shards with Slurm"),
        ],
        cwd=checkout,
        env=os.environ
        | {"SLURM_CONF": str(directory / "slurm.conf"), "PATH": f"{os.environ['PATH']}:/usr/sbin"},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert (checkout / "verdict.txt").exists(), result.stderr
    assert (checkout / "verdict.txt").read_text().endswith("1 regressed\n")
    assert result.returncode == 1
