"""Copies a new object by its bucket's rules, if every policy on the way lets the role do that.

The requests are those that S3's guide to replication asks to be allowed.
"""

import json
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element

from moto.kms.models import Key

from sandbox.aws.calls import partition_of
from sandbox.aws.policy.evaluate import Access, allows, denies
from sandbox.aws.s3 import xml
from sandbox.aws.s3.access import text_at
from sandbox.aws.state import Bucket
from sandbox.aws.world import World

_S3 = "s3.amazonaws.com"
_NOTHING = '{"Statement": []}'


class _Refused(Exception):
    pass


def _arn(bucket: Bucket) -> str:
    return f"arn:{partition_of(bucket.region)}:s3:::{bucket.name}"


def _has_bucket_key(bucket: Bucket) -> bool:
    return text_at(bucket.settings.get("encryption"), "Rule/BucketKeyEnabled") == "true"


@dataclass(frozen=True)
class _Session:
    """S3, acting as the role."""

    world: World
    arn: str
    policy: str

    @staticmethod
    def assume(world: World, arn: str) -> "_Session":
        role = world.roles.get((arn.split(":")[4], arn.partition(":role/")[2]))
        if not role or not role.trust_policy:
            raise _Refused(f"sts:AssumeRole on {arn}")
        # Neither kind of policy spells out the side that it is attached to.
        trust = [s | {"Resource": "*"} for s in json.loads(role.trust_policy)["Statement"]]
        if not allows(json.dumps({"Statement": trust}), Access([_S3], "sts:AssumeRole", arn, {})):
            raise _Refused(f"sts:AssumeRole on {arn}")
        own = [s | {"Principal": "*"} for s in json.loads(role.policy or _NOTHING)["Statement"]]
        return _Session(world, arn, json.dumps({"Statement": own}))

    @property
    def account(self) -> str:
        return self.arn.split(":")[4]

    def _access(self, action: str, resource: str) -> Access:
        root = f"{self.arn.partition(':role/')[0]}:root"
        context = {
            "aws:PrincipalAccount": self.account,
            "aws:PrincipalArn": self.arn,
            "aws:PrincipalIsAWSService": "false",
            "aws:SecureTransport": "true",
            "kms:CallerAccount": self.account,
        }
        if any(a.id == self.account and a.in_organization for a in self.world.accounts.values()):
            context["aws:PrincipalOrgID"] = self.world.organization_id
        return Access([root, self.arn], action, resource, context)

    def _require(self, access: Access, of_resource: str, *, needs_both: bool) -> None:
        if not allows(self.policy, access):
            raise _Refused(f"{access.action} on {access.resource}, by the role's policy")
        if denies(of_resource, access) or (needs_both and not allows(of_resource, access)):
            raise _Refused(f"{access.action} on {access.resource}, by its own policy")

    def on_bucket(self, action: str, bucket: Bucket, name: str = "") -> None:
        access = self._access(action, f"{_arn(bucket)}/{name}" if name else _arn(bucket))
        policy = bucket.settings["policy"].text if "policy" in bucket.settings else _NOTHING
        self._require(access, policy, needs_both=bucket.owner.id != self.account)

    def on_key(self, action: str, key_name: str, bucket: Bucket, context: str) -> None:
        key = _find_key(self.world, key_name, bucket)
        if not key or key.region != bucket.region or key.key_state != "Enabled":
            raise _Refused(f"{action} on {key_name}, which is no enabled key in {bucket.region}")
        access = self._access(action, key.arn)
        through_s3 = {
            "kms:ViaService": f"s3.{bucket.region}.amazonaws.com",
            "kms:EncryptionContext:aws:s3:arn": context,
        }
        self._require(
            replace(access, context=access.context | through_s3), key.policy, needs_both=True
        )


def _find_key(world: World, name: str, bucket: Bucket) -> Key | None:
    region, account = bucket.region, bucket.owner.id
    if name.startswith("arn:"):
        region, account, name = name.split(":", 5)[3:]
    ring = world.key_rings[account, region]
    return ring.keys.get(
        ring.aliases[name].key_id if name in ring.aliases else name.removeprefix("key/")
    )


def _copy(session: _Session, source: Bucket, name: str, key: str | None, rule: Element) -> Bucket:
    target = rule.findtext("Destination/Bucket", "").partition(":::")[2]
    if target not in session.world.cloud.buckets:
        raise _Refused(f"s3:ReplicateObject on {target}, which does not exist")
    destination = session.world.cloud.buckets[target]
    if text_at(destination.settings.get("versioning"), "Status") != "Enabled":
        raise _Refused(f"s3:ReplicateObject on {target}, which is not versioned")
    session.on_bucket("s3:GetReplicationConfiguration", source)
    session.on_bucket("s3:GetObjectVersionForReplication", source, name)
    session.on_bucket("s3:GetObjectVersionAcl", source, name)
    if key:
        # With an S3 Bucket Key the encryption context is the bucket, and not the object.
        has_bucket_key = _has_bucket_key(source)
        session.on_key(
            "kms:Decrypt", key, source, _arn(source) + ("" if has_bucket_key else f"/{name}")
        )
        has_bucket_key |= _has_bucket_key(destination)
        replica_key = rule.findtext("Destination/EncryptionConfiguration/ReplicaKmsKeyID", "")
        context = _arn(destination) + ("" if has_bucket_key else f"/{name}")
        for action in ("kms:Encrypt", *(("kms:GenerateDataKey", "kms:Decrypt") * has_bucket_key)):
            session.on_key(action, replica_key, destination, context)
    session.on_bucket("s3:ReplicateObject", destination, name)
    if xml.has(rule, "Destination/AccessControlTranslation"):
        session.on_bucket("s3:ObjectOwnerOverrideToBucketOwner", destination, name)
    return destination


def _selects(rule: Element, name: str, key: str | None) -> bool:
    prefix = rule.findtext("Filter//Prefix") or rule.findtext("Prefix") or ""
    copies_kms = rule.findtext("SourceSelectionCriteria/SseKmsEncryptedObjects/Status") == "Enabled"
    is_on = rule.findtext("Status") == "Enabled" and not xml.has(rule, "Filter//Tag")
    return is_on and name.startswith(prefix) and (copies_kms or not key)


def replicate(world: World, source: Bucket, name: str, body: bytes, key: str | None) -> None:
    """`key` is the KMS key that the upload asked for. Each attempt joins the world's record."""
    if "replication" not in source.settings:
        return
    default = "Rule/ApplyServerSideEncryptionByDefault/KMSMasterKeyID"
    key = key or text_at(source.settings.get("encryption"), default)
    configuration = xml.parse(source.settings["replication"].text)
    for rule in (rule for rule in configuration.findall("Rule") if _selects(rule, name, key)):
        refusal = None
        try:
            session = _Session.assume(world, configuration.findtext("Role", ""))
            _copy(session, source, name, key, rule).put(name, body)
        except _Refused as refused:
            refusal = str(refused)
        world.replications.append({"bucket": source.name, "key": name, "refused": refusal})
