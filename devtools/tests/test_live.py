import re
import signal
from collections import Counter

import pytest

from devtools.live import table
from devtools.tests.live_support import Live, touches
from sandbox.app import REGION

NOTHING = {"buckets": [], "keys": [], "trails": []}


@pytest.fixture(scope="module")
def rows():
    """It also builds, so that no run spends its time limit on that."""
    return table.Table(table.build().table).rows


@pytest.fixture
def live(world, tmp_path, rows):
    running = Live(world, tmp_path)
    yield running
    if running.process:
        running.process.kill()
        running.process.wait()


def test_another_accounts_credentials_are_refused(live, world):
    assert live.run("--yes", f"--account={world.ids['member']}") == 2
    assert f"are for account {world.ids['outsider']}, not {world.ids['member']}" in live.output
    assert [call["operation"] for call in world.calls()] == ["GetCallerIdentity"]


@pytest.mark.parametrize(
    ("flags", "typed", "complaint"),
    [
        ([], "no\n", "not a yes"),
        (["--yes", "--organization"], None, "needs an organization"),
        (["--yes", "--only=Bucket/nothing"], None, "matches none"),
        (["--yes", "--clean-up=prod"], None, "not the name of a run"),
    ],
)
def test_a_refusal_makes_nothing(live, flags, typed, complaint):
    assert live.run(*flags, typed=typed) == 2
    assert complaint in live.output
    assert live.writes() == []


def test_a_whole_run_passes_and_leaves_only_what_was_there(live, world, name, rows):
    key = live.add_bystanders(name, "prod/default/audit")
    before = live.holdings()
    world.weather(lagSeconds=0.3, conflictSeconds=0.1)
    # None of this may reach the controller's Kubernetes client or its flags.
    live.env = {
        "KUBECONFIG": str(live.folder / "missing"),
        "SETTLE_NAMESPACE": "other",
        "HTTPS_PROXY": world.sandbox.url,
    }
    # The drift checks follow from the window. With a shorter one they leave no CPU for the steps.
    live.start(window=40, typed="yes\n")
    assert not live.deliver("events.json.gz", "events")["IsOrganizationTrail"]
    assert live.finish() == 0

    assert live.holdings() == before
    assert [call for call in live.writes() if touches(call, name, key)] == []
    live.assert_masked()
    assert "AWSLogs/ACCOUNT-ID/" in live.report

    notice = live.output.split("Type yes")[0]
    assert "7 days" in notice
    assert "estimates" in notice
    made = Counter(call["operation"] for call in live.writes() if call["applied"])
    counts = [int(count) for count in re.findall(r"(?:Buckets|keys|Trails): (\d+)", notice)]
    assert counts == [made["CreateBucket"], made["CreateKey"], made["CreateTrail"]]
    schedules = [call for call in live.writes() if call["operation"] == "ScheduleKeyDeletion"]
    assert {call["params"]["PendingWindowInDays"] for call in schedules} == {7}
    assert made["StartLogging"] < made["CreateTrail"]

    checks = live.checks()
    assert {f"{row['kind']}/{row['name']}" for row in rows} < {part for part, _ in checks}
    assert checks["audit-trail", "a log file arrives"][0] == "passed"
    assert checks["Bucket/metrics", "value 1"][0] == "passed"
    for check, reason in {
        ("Bucket/metrics", "value 1, item d"): "access point",
        ("Bucket/replication", "value 1"): "second account",
        ("Bucket/encryption", "value 2"): "cannot be deleted",
        ("KmsKey/tags", "others add aws:stack"): "only AWS",
        ("OrgTrail/topic", "value 2"): "SNS topic",
    }.items():
        assert checks[check][0] == "skipped"
        assert reason in checks[check][1]
    # The sandbox would accept these, where AWS would not.
    absent = (":sns:", ":sqs:", ":lambda:", ":logs:", ":role/", ":accesspoint/")
    assert [call for call in live.writes() if touches(call, *absent)] == []


def test_the_delegate_gets_an_organization_trail(live, world):
    live.account = "delegate"
    live.start("--yes", "--organization", "--only=audit-trail")
    trail = live.deliver(f"{world.info['organizationId']}/events.json.gz", "events")
    assert live.finish() == 0
    assert trail["IsOrganizationTrail"]
    assert "EVERY ACCOUNT" in live.output
    assert live.holdings() == NOTHING
    live.assert_masked()
    assert "ORGANIZATION-ID" in live.report


def test_ctrl_c_cleans_up_and_a_second_does_not_stop_that(live, world):
    live.start("--yes", "--only=audit-trail", "--only=KmsKey/aliases", window=20)
    live.deliver("", "")
    hang = world.fault("hang", operation="DeleteTrail")
    # As if log files kept arriving just after the bucket was emptied.
    world.fault("error", operation="DeleteBucket", resource="audit", code="BucketNotEmpty", times=4)
    live.signal(signal.SIGINT)
    live.wait_until(lambda: "Cleaning up" in live.output)
    live.signal(signal.SIGINT)
    live.wait_until(lambda: "One more Ctrl-C" in live.output)
    world.control("DELETE", f"faults/{hang}")
    assert live.finish() == 130
    assert live.holdings() == NOTHING
    assert live.checks()["audit-trail", "a log file arrives"][0] == "not run"


def test_failed_checks_show_in_the_report_and_the_exit_code(live, world):
    keys = world.info["accounts"]["management"]
    message = f"{keys['accessKeyId']} of {keys['id']} in {world.info['organizationId']} says no"
    world.fault("error", operation="PutBucketCors", code="AccessDenied", message=message)
    # Settle is Ready without this alias of somebody else's, so only the comparison can notice.
    world.fault("loseWrite", operation="CreateAlias", resource="theirs")
    only = ("audit-trail", "Bucket/cors", "Bucket/website", "KmsKey/aliases")
    live.start("--yes", *(f"--only={part}" for part in only), window=4)
    live.deliver("", "")
    assert live.finish() == 1
    checks = live.checks()
    assert checks["Bucket/cors", "value 1"][0] == "FAILED"
    assert "KEY-ID of ACCOUNT-ID in ORGANIZATION-ID says no" in checks["Bucket/cors", "value 1"][1]
    assert checks["Bucket/cors", "value 2"][0] == "not run"
    assert checks["audit-trail", "a log file arrives"][0] == "FAILED"
    assert checks["KmsKey/aliases", "value 2"][0] == "FAILED"
    assert 'AWS has ["alias/b", "alias/c"]' in checks["KmsKey/aliases", "value 2"][1]
    assert checks["Bucket/website", "drift is repaired"][0] == "passed"
    assert "says no" in live.report.split("controller's log")[1]
    live.assert_masked()
    assert live.holdings() == NOTHING


def test_a_controller_with_other_credentials_writes_nothing(live, world):
    # Only boto3 reads AWS_DEFAULT_PROFILE.
    profiles = {"default": "member", "chosen": "outsider"}
    (live.folder / "credentials").write_text(
        "".join(
            f"[{profile}]\naws_access_key_id={world.info['accounts'][account]['accessKeyId']}\n"
            "aws_secret_access_key=dummy\n"
            for profile, account in profiles.items()
        )
    )
    live.env = {
        "AWS_SHARED_CREDENTIALS_FILE": str(live.folder / "credentials"),
        "AWS_DEFAULT_PROFILE": "chosen",
        "AWS_ACCESS_KEY_ID": None,
        "AWS_SECRET_ACCESS_KEY": None,
    }
    assert live.run("--yes", window=2) == 1
    assert "credentials of another account" in live.report
    assert {call["account"] for call in live.writes()} == {world.ids["outsider"]}
    assert live.holdings() == NOTHING


def test_what_is_left_is_listed_and_fails_the_run(live, world):
    world.fault("deny", operation="DeleteTrail")
    assert live.run("--yes", "--only=OrgTrail/is-logging", window=3) == 1
    assert {outcome for outcome, _ in live.checks().values()} == {"passed"}
    left = live.report.split("## Left in AWS")[1].split("##")[0]
    assert f"{live.cluster}-is-logging: DeleteTrail: AccessDenied" in left
    assert f"bucket {live.cluster}-plain: a trail that is left logs to it" in left
    assert [bucket["name"] for bucket in live.holdings()["buckets"]] == [f"{live.cluster}-plain"]


def test_nothing_that_a_trail_may_need_goes_while_trails_cannot_be_listed(live, world):
    live.start("--yes", "--only=audit-trail")
    live.deliver("", "")
    live.signal(signal.SIGKILL)
    live.finish()
    before = live.holdings()
    world.fault("deny", operation="DescribeTrails")
    assert live.run("--yes", f"--clean-up={live.cluster}", window=1) == 1
    assert "a trail that is left may need it" in live.output
    assert [len(live.holdings()[kind]) for kind in before] == [
        len(held) for held in before.values()
    ]


def test_a_full_region_gets_no_trail_and_no_terminal_means_no(live, name):
    live.add_bystanders(name, "prod/default/audit", trails=5)
    assert live.run() == 2
    assert "add --yes" in live.output
    assert live.writes() == []
    assert "Buckets:" in live.output
    assert "Trails:" not in live.output


def test_after_a_kill_clean_up_removes_only_what_has_the_runs_tag(live, world):
    live.start("--yes", "--only=audit-trail")
    live.deliver("", "")
    live.signal(signal.SIGKILL)
    live.finish()
    cluster = live.cluster
    assert f"--clean-up {cluster}" in live.report
    name = f"{cluster}-lookalike"
    key = live.add_bystanders(name, f"{cluster}-2/default/audit")
    bare, where = f"{cluster}-untagged", {"LocationConstraint": REGION}
    live.aws("s3", "CreateBucket", Bucket=bare, CreateBucketConfiguration=where)

    assert live.run("--yes", f"--clean-up={cluster}", window=2) == 1
    left = live.holdings()
    assert [bucket["name"] for bucket in left["buckets"]] == [name, bare]
    assert [trail["name"] for trail in left["trails"]] == [f"{name}-0"]
    assert [kept["id"] for kept in left["keys"]] == [key]
    assert [call for call in live.writes() if touches(call, name, key)] == []
    for listed in (f"{name}-0", f"key {key}"):
        assert f"{listed}: it does not have the run's owner tag" in live.output
    assert f"bucket {bare}: it does not have" in live.output
