"""What S3 demands of a bucket policy beyond the grammar."""

from sandbox.aws.context import Context
from sandbox.aws.errors import AwsError
from sandbox.aws.policy import document
from sandbox.aws.policy.document import Malformed
from sandbox.aws.policy.evaluate import like, listed, principal_names
from sandbox.aws.s3.access import text_at
from sandbox.aws.state import Bucket, Document
from sandbox.wire import Json


def _actions(others: str, settings: str) -> list[str]:
    pairs = [verb + name for name in settings.split() for verb in ("Get", "Put")]
    return [f"s3:{name}".lower() for name in others.split() + pairs]


_BUCKET_ACTIONS = _actions(
    """CreateBucket DeleteBucket DeleteBucketPolicy DeleteBucketWebsite GetBucketLocation
    GetBucketPolicyStatus ListBucket ListBucketMultipartUploads ListBucketVersions
    ListTagsForResource TagResource UntagResource""",
    """AccelerateConfiguration AnalyticsConfiguration BucketAbac BucketAcl BucketCORS BucketLogging
    BucketNotification BucketObjectLockConfiguration BucketOwnershipControls BucketPolicy
    BucketPublicAccessBlock BucketRequestPayment BucketTagging BucketVersioning BucketWebsite
    EncryptionConfiguration IntelligentTieringConfiguration InventoryConfiguration
    LifecycleConfiguration MetricsConfiguration ReplicationConfiguration""",
)
_OBJECT_ACTIONS = _actions(
    """AbortMultipartUpload BypassGovernanceRetention DeleteObject DeleteObjectTagging
    DeleteObjectVersion DeleteObjectVersionTagging GetObjectAttributes GetObjectTorrent
    GetObjectVersion GetObjectVersionAttributes GetObjectVersionForReplication
    GetObjectVersionTorrent InitiateReplication ListMultipartUploadParts
    ObjectOwnerOverrideToBucketOwner ReplicateDelete ReplicateObject ReplicateTags RestoreObject""",
    """Object ObjectAcl ObjectLegalHold ObjectRetention ObjectTagging ObjectVersionAcl
    ObjectVersionTagging""",
)
# A fixed value for one of these keeps a statement for everyone from being public.
_NARROWING = {
    "aws:principalaccount",
    "aws:principalarn",
    "aws:principalorgid",
    "aws:sourceaccount",
    "aws:sourcearn",
    "aws:sourceip",
    "aws:sourceorgid",
    "aws:sourceowner",
    "aws:sourcevpc",
    "aws:sourcevpce",
    "aws:userid",
    "s3:dataaccesspointaccount",
    "s3:dataaccesspointarn",
}
_LARGEST = 20480


def accept(cx: Context, bucket: Bucket) -> Document:
    try:
        policy = document.parse(cx, cx.call.request.body.decode(errors="replace"))
        for statement in policy["Statement"]:
            _check(statement, f"arn:{cx.call.partition}:s3:::{bucket.name}")
        text = document.compact(policy)
        if len(text.encode()) > _LARGEST:
            raise Malformed(
                f"Normalized policy document exceeds the maximum allowed size of {_LARGEST} bytes"
            )
    except Malformed as error:
        raise AwsError("MalformedPolicy", str(error)) from None
    if any(map(_is_public, policy["Statement"])) and _blocks_public_policy(cx, bucket):
        raise AwsError(
            "AccessDenied",
            f"User: {cx.call.principal} is not authorized to perform: s3:PutBucketPolicy because "
            "public policies are prevented by the BlockPublicPolicy setting in S3 Block Public "
            "Access.",
        )
    return Document(text)


def _blocks_public_policy(cx: Context, bucket: Bucket) -> bool:
    name = "publicAccessBlock"
    blocks = (bucket.settings.get(name), cx.read(bucket.settings, name))
    return any(text_at(block, "BlockPublicPolicy") == "true" for block in blocks)


def _either(statement: Json, member: str) -> list[str]:
    value = statement.get(member, statement.get(f"Not{member}"))
    if value is None:
        raise Malformed(f"Missing required field {member}")
    return listed(value)


def _check(statement: Json, arn: str) -> None:
    actions, resources = _either(statement, "Action"), _either(statement, "Resource")
    targets: list[str] = []
    for resource in resources:
        head, slash, _ = resource.partition("/")
        if ":s3:::" not in head or not like(arn, head):
            raise Malformed("Policy has invalid resource")
        if not slash:
            targets += _BUCKET_ACTIONS
        if slash or head.endswith("*"):
            targets += _OBJECT_ACTIONS
    for action in actions:
        if not any(like(known, action.lower()) for known in _BUCKET_ACTIONS + _OBJECT_ACTIONS):
            raise Malformed("Policy has invalid action")
    applies = any(like(target, action.lower()) for action in actions for target in targets)
    if "Action" in statement and "Resource" in statement and not applies:
        raise Malformed("Action does not apply to any resource(s) in statement")
    for keys in statement.get("Condition", {}).values():
        if not all(key.lower().startswith(("aws:", "s3:")) for key in keys):
            raise Malformed("Policy has an invalid condition key")


def _is_public(statement: Json) -> bool:
    everyone = "*" in principal_names(statement.get("Principal", "*"))
    narrowed = any(
        key.lower() in _NARROWING and not any(v in ("*", "0.0.0.0/0") for v in listed(values))
        for operator, keys in statement.get("Condition", {}).items()
        if not any(word in operator for word in ("Not", "Null", "IfExists", "ForAllValues"))
        for key, values in keys.items()
    )
    return statement["Effect"] == "Allow" and everyone and not narrowed
