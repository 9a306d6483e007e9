"""Objects, their versions and multipart uploads, which moto stores. They never lag."""

from datetime import UTC, datetime, timedelta
from typing import Any
from urllib.parse import quote_plus

from moto.s3.exceptions import AccessDeniedByLock
from moto.s3.models import FakeKey, FakeMultipart
from requests.structures import CaseInsensitiveDict

from sandbox.aws.context import Context
from sandbox.aws.errors import AwsError
from sandbox.aws.markup import element, leaves, xml_response
from sandbox.aws.s3 import replication, xml
from sandbox.aws.s3.access import open_bucket
from sandbox.aws.s3.settings import require_checksum
from sandbox.aws.state import Bucket
from sandbox.wire import Response

_MOTO_TIME = "%Y-%m-%dT%H:%M:%SZ"


def _open(cx: Context) -> tuple[Bucket, str]:
    bucket = open_bucket(cx)
    # moto drops old versions once versioning is suspended, so it is never told of that.
    bucket.contents.versioning_status = "Enabled" if "versioning" in bucket.settings else None
    return bucket, cx.call.request.path[1:].partition("/")[2]


def _lock_of(cx: Context, bucket: Bucket) -> tuple[str | None, str | None, str | None]:
    """A new object's retention mode, its end, and its legal hold."""
    mode, until, hold = (
        cx.call.request.headers.get(f"x-amz-object-lock-{name}")
        for name in ("mode", "retain-until-date", "legal-hold")
    )
    lock = bucket.settings.get("object-lock")
    if (mode or hold) and not lock:
        raise AwsError("InvalidRequest", "Bucket is missing Object Lock Configuration")
    if mode and until:
        return mode, datetime.fromisoformat(until).astimezone(UTC).strftime(_MOTO_TIME), hold
    if mode or until:
        raise AwsError("InvalidArgument", "A lock mode and a retain-until date go together")
    default = xml.parse(lock.text).find("Rule/DefaultRetention") if lock else None
    if default is None:
        return None, None, hold
    days = xml.number(default, "Days") or 365 * (xml.number(default, "Years") or 0)
    end = datetime.now(UTC) + timedelta(days)
    return default.findtext("Mode"), end.strftime(_MOTO_TIME), hold


def _headers(bucket: Bucket, stored: FakeKey) -> dict[str, str]:
    versioned = "versioning" in bucket.settings
    return {"ETag": stored.etag} | ({"x-amz-version-id": stored.version_id} if versioned else {})


def put_object(cx: Context) -> Response:
    bucket, key = _open(cx)
    lock = _lock_of(cx, bucket)
    if not cx.applies:
        return Response()
    stored = bucket.put(key, cx.call.request.body)
    stored.lock_mode, stored.lock_until, stored.lock_legal_status = lock
    kms_key = cx.call.request.headers.get("x-amz-server-side-encryption-aws-kms-key-id")
    replication.replicate(cx.world, bucket, key, cx.call.request.body, kms_key)
    return Response(headers=_headers(bucket, stored))


def put_object_legal_hold(cx: Context) -> Response:
    bucket, key = _open(cx)
    stored = bucket.backend.get_object(bucket.name, key, cx.call.request.query.get("versionId"))
    if stored is None:
        raise AwsError("NoSuchKey", "The specified key does not exist.")
    if "object-lock" not in bucket.settings:
        raise AwsError("InvalidRequest", "Bucket is missing Object Lock Configuration")
    status = xml.parse(cx.call.request.body, "LegalHold").findtext("Status")
    xml.require(status in ("ON", "OFF"))
    if cx.applies:
        stored.lock_legal_status = status
    return Response()


def _delete(cx: Context, bucket: Bucket, key: str, version: str | None) -> dict[str, Any]:
    if not cx.applies:
        return {}
    bypass = cx.call.request.headers.get("x-amz-bypass-governance-retention", "").lower() == "true"
    try:
        return bucket.backend.delete_object(bucket.name, key, version, bypass)[1]
    except AccessDeniedByLock:
        message = "Access Denied because object protected by object lock."
        raise AwsError("AccessDenied", message) from None


def delete_object(cx: Context) -> Response:
    bucket, key = _open(cx)
    outcome = _delete(cx, bucket, key, cx.call.request.query.get("versionId"))
    return Response(204, headers={f"x-amz-{name}": value for name, value in outcome.items()})


def delete_objects(cx: Context) -> Response:
    bucket, _ = _open(cx)
    require_checksum(cx)
    sent = xml.parse(cx.call.request.body, "Delete")
    targets = sent.findall("Object")
    xml.require(1 <= len(targets) <= 1000)
    results = []
    for target in targets:
        key, version = target.findtext("Key", ""), target.findtext("VersionId")
        named = leaves(Key=key, VersionId=version)
        try:
            _delete(cx, bucket, key, version)
            if sent.findtext("Quiet") != "true":
                results.append(element("Deleted", named))
        except AwsError as error:
            results.append(element("Error", named, leaves(Code=error.code, Message=error.message)))
    return xml_response(xml.wrap("DeleteResult", *results))


def _keys(cx: Context, bucket: Bucket) -> list[str]:
    prefix = cx.call.request.query.get("prefix", "")
    return sorted(key for key in bucket.contents.keys if key.startswith(prefix))


def _limit(cx: Context, member: str) -> int:
    return min(1000, int(cx.call.request.query.get(member, 1000)))


def _encoding(cx: Context) -> str:
    return leaves(EncodingType=cx.call.request.query.get("encoding-type"))


def _listed(cx: Context, key: str) -> str:
    return quote_plus(key, safe="/") if "encoding-type" in cx.call.request.query else key


def _summary(cx: Context, stored: Any) -> str:
    content = leaves(ETag=stored.etag, Size=stored.size) if isinstance(stored, FakeKey) else ""
    return leaves(Key=_listed(cx, stored.name), LastModified=stored.last_modified) + content


def _after(key: str, items: list[Any], ids: list[str], markers: tuple[str, str]) -> list[Any]:
    """The versions or uploads of one key that follow the markers."""
    key_marker, id_marker = markers
    if key != key_marker:
        return items if key > key_marker else []
    if id_marker in ids:
        return items[ids.index(id_marker) + 1 :]
    return items if id_marker else []  # the marker itself has been deleted since


def list_object_versions(cx: Context) -> Response:
    bucket, _ = _open(cx)
    query, store = cx.call.request.query, bucket.contents.keys
    markers = (query.get("key-marker", ""), query.get("version-id-marker", ""))
    versions = []
    for key in _keys(cx, bucket):
        newest_first = store.getlist(key)[::-1]
        versions += _after(key, newest_first, [v.version_id for v in newest_first], markers)
    page, more = cx.page(versions, _limit(cx, "max-keys"))
    members = [
        element(
            "Version" if isinstance(version, FakeKey) else "DeleteMarker",
            _summary(cx, version),
            leaves(VersionId=version.version_id, IsLatest=store[version.name] is version),
        )
        for version in page
    ]
    head = leaves(Name=bucket.name, IsTruncated=more) + _encoding(cx)
    if more:
        head += leaves(
            NextKeyMarker=_listed(cx, page[-1].name), NextVersionIdMarker=page[-1].version_id
        )
    return xml_response(xml.wrap("ListVersionsResult", head, *members))


def create_multipart_upload(cx: Context) -> Response:
    bucket, key = _open(cx)
    upload = FakeMultipart(key, CaseInsensitiveDict(), bucket.owner.id, bucket.region)
    if cx.applies:
        bucket.contents.multiparts[upload.id] = upload
    members = leaves(Bucket=bucket.name, Key=key, UploadId=upload.id)
    return xml_response(xml.wrap("InitiateMultipartUploadResult", members))


def abort_multipart_upload(cx: Context) -> Response:
    bucket, _ = _open(cx)
    upload_id = cx.call.request.query["uploadId"]
    if upload_id not in bucket.contents.multiparts:
        raise AwsError("NoSuchUpload", "The specified upload does not exist.")
    if cx.applies:
        bucket.backend.abort_multipart_upload(bucket.name, upload_id)
    return Response(204)


def list_multipart_uploads(cx: Context) -> Response:
    bucket, _ = _open(cx)
    query, every = cx.call.request.query, list(bucket.contents.multiparts.values())
    markers = (query.get("key-marker", ""), query.get("upload-id-marker", ""))
    uploads = []
    for key in sorted(
        {u.key_name for u in every if u.key_name.startswith(query.get("prefix", ""))}
    ):
        of_key = [upload for upload in every if upload.key_name == key]
        uploads += _after(key, of_key, [upload.id for upload in of_key], markers)
    page, more = cx.page(uploads, _limit(cx, "max-uploads"))
    head = leaves(Bucket=bucket.name, IsTruncated=more) + _encoding(cx)
    if more:
        head += leaves(NextKeyMarker=_listed(cx, page[-1].key_name), NextUploadIdMarker=page[-1].id)
    members = (element("Upload", leaves(Key=_listed(cx, u.key_name), UploadId=u.id)) for u in page)
    return xml_response(xml.wrap("ListMultipartUploadsResult", head, *members))
