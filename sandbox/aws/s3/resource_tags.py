"""S3 Control's view of a bucket's tags. Its requests are signed for S3."""

from urllib.parse import parse_qs

from sandbox.aws.context import Context
from sandbox.aws.errors import AwsError
from sandbox.aws.markup import element, leaves, xml_response
from sandbox.aws.s3 import tags, xml
from sandbox.aws.s3.access import open_bucket
from sandbox.aws.s3.buckets import REGIONS_WITHOUT_RESOURCE_TAGS
from sandbox.aws.state import Bucket
from sandbox.wire import Request, Response

_PATH = "/v20180820/tags/"
_ACCOUNT = "x-amz-account-id"
_NAMESPACE = "http://awss3control.amazonaws.com/doc/2018-08-20/"


def bucket_named(request: Request) -> str | None:
    """The bucket of an S3 Control tag call, or None for any other request."""
    if _ACCOUNT in request.headers and request.path.startswith(_PATH):
        return request.path.partition(":s3:::")[2]
    return None


def _open(cx: Context) -> Bucket:
    if cx.call.request.headers[_ACCOUNT] != cx.account.id:
        raise AwsError("AccessDenied", "Access Denied")
    if cx.call.region in REGIONS_WITHOUT_RESOURCE_TAGS:
        raise AwsError("MethodNotAllowed", "The specified method is not allowed.")
    return open_bucket(cx)


def list_tags_for_resource(cx: Context) -> Response:
    found = tags.stored(cx.read(_open(cx).settings, "tagging"))
    listing = element("Tags", *(element("Tag", leaves(Key=k, Value=v)) for k, v in found))
    root = "ListTagsForResourceResult"
    return xml_response(f'<{root} xmlns="{_NAMESPACE}">{listing}</{root}>')


def tag_resource(cx: Context) -> Response:
    bucket = _open(cx)
    sent = tags.tags_in(xml.parse(cx.call.request.body, "TagResourceRequest"))
    existing = tags.stored(bucket.settings.get("tagging"))
    kept = [tag for tag in existing if tag[0] not in dict(sent)]
    cx.write(bucket.settings, "tagging", tags.replace(cx, bucket, kept + sent))
    return Response(204)


def untag_resource(cx: Context) -> Response:
    bucket = _open(cx)
    removed = parse_qs(cx.call.request.raw_query)["tagKeys"]
    kept = [tag for tag in tags.stored(bucket.settings.get("tagging")) if tag[0] not in removed]
    cx.write(bucket.settings, "tagging", tags.replace(cx, bucket, kept))
    return Response(204)
