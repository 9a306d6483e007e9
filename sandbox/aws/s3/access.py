"""Finding the bucket that a call names, and reading facts from its settings."""

import re

from sandbox.aws import errors
from sandbox.aws.context import Context
from sandbox.aws.errors import AwsError
from sandbox.aws.policy.caller import access_of
from sandbox.aws.policy.evaluate import denies
from sandbox.aws.s3 import xml
from sandbox.aws.state import Bucket, Document


def no_such_bucket() -> AwsError:
    return AwsError("NoSuchBucket", "The specified bucket does not exist")


def open_bucket(cx: Context) -> Bucket:
    expected = cx.call.request.headers.get("x-amz-expected-bucket-owner")
    if expected is not None and not re.fullmatch(r"\d{12}", expected):
        message = f"The value of the expected bucket owner must be an AWS Account ID: [{expected}]"
        raise AwsError("InvalidBucketOwnerAWSAccountID", message)
    bucket = cx.find(cx.world.cloud.buckets, cx.call.action.resource)
    if not bucket:
        raise no_such_bucket()
    region = {"x-amz-bucket-region": bucket.region}
    if bucket.region != cx.call.region and cx.call.action.operation != "GetBucketLocation":
        message = (
            "The bucket you are attempting to access must be addressed using the specified "
            "endpoint. Please send all future requests to this endpoint."
        )
        raise AwsError("PermanentRedirect", message, headers=region)
    if bucket.owner != cx.account or expected not in (None, bucket.owner.id):
        raise AwsError("AccessDenied", "Access Denied", headers=region)
    _enforce_denies(cx, bucket)
    return bucket


def _enforce_denies(cx: Context, bucket: Bucket) -> None:
    """Each operation counts as the action of its own name, as those on tags and policies are."""
    policy, operation = bucket.settings.get("policy"), cx.call.action.operation
    arn = f"arn:{cx.call.partition}:s3:::{bucket.name}"
    if policy and not cx.backstage and denies(policy.text, access_of(cx, f"s3:{operation}", arn)):
        what = f'{operation} on resource: "{arn}" with an explicit deny in a resource-based policy'
        raise errors.denied("s3", cx.call.principal, what)


def text_at(setting: Document | None, path: str) -> str | None:
    return xml.parse(setting.text).findtext(path) if setting else None


def is_versioned(cx: Context, bucket: Bucket) -> bool:
    """Versioning is on, and the part of S3 that answers this call knows it."""
    settings = (bucket.settings.get("versioning"), cx.read(bucket.settings, "versioning"))
    return all(text_at(setting, "Status") == "Enabled" for setting in settings)
